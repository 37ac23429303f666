# An image trap: each orbit of a Julia set takes the colour of the first flower that it lands on.
# Any picture with a transparent background can take the place of the stage `flower`.
version: 3
size: [3840, 2160]
antialias: 2
stages:
  - type: calc
    name: flower
    size: 1600
    value: |
      paint = rgba(0, 0, 0, 0)
      for ring = 0 to 3
        edge = (0.62 + 0.36*abs(cos(6*arg(pixel) + ring*pi/2))^0.7)*(1 - 0.22*ring)
        out = abs(pixel)/edge
        if out < 1
          paint = oklch(0.5 + 0.42*out^3, 0.19 - 0.13*out^5, 5 + 22*ring + 30*out)
        elseif paint.alpha > 0
          paint = paint*(0.55 + 0.45*smoothstep(1, 1.15, out))
        endif
      endfor
      paint
  - type: formula
    inputs: {flower: flower}
    edges: zero
    span: 3.25
    params: {c: -0.765+0.135i, at: 0.02+0.3i, radius: 0.27}
    start: z = pixel
    step: z = z^2 + c
    until: flower((z - at)/radius).alpha > 0.5 or abs(z) > 100
    iterations: 400
    outputs:
      paint: |
        petal = flower((z - at)/radius)
        glow = log(n + 1 - log(log(abs(z)))/log(2))
        if(petal.alpha > 0.5, petal*(1 - n/400), oklch(0.08 + 0.11*glow, 0.07, 290 - 30*glow))
    inside: {paint: "rgb(0, 0, 0)"}
  - {type: save, in: formula.paint, path: trap.png}
