# Newton's method for z^5 - 1, a little overshot. The root gives the hue, and the way to it the relief.
version: 3
size: [3840, 2160]
antialias: 2
stages:
  - type: formula
    span: 3.4
    rotate: 18
    params: {overshoot: 1+0.35i}
    start: z = pixel; change = 1; way = 0
    step: |
      change = overshoot*(z^5 - 1)/(5*z^4)
      z = z - change
      way = way + exp(-0.25/abs(change))
    until: abs(change) < 1e-4
    outputs: {root: arg(z)/(2*pi), way: way}
  - {type: colorize, in: formula.root, period: 1, palette: ["#e8a33d", "#d9534a", "#7a4f9e", "#2b7fb8", "#3fb59a"]}
  - {type: colorize, name: glow, in: formula.way, curve: equalize, mix: oklab, stops: [0, 0.55, 0.9, 1],
     palette: ["#14121c", "#6f6a72", "#e9dfcf", white]}
  - {type: blend, front: glow, back: colorize, mode: hard-light}
  - {type: light, height: formula.way, curve: log, depth: 120, specular: 0.15}
  - {type: save, path: newton.png}
