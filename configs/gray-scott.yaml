# Gray-Scott reaction-diffusion, with a feed rate that falls from the middle outwards, so that a maze breaks up into
# spots. `light` raises the pattern into a relief.
version: 3
size: [640, 360]
scale: 3
stages:
  - type: simulate
    params: {inner: 0.046, outer: 0.027, kill: 0.062}
    fields:
      feed: mix(inner, outer, smoothstep(0, 1.7, abs(pixel)))
      v: 0.5*(noise(10*pixel) > 0.15)
      u: 1 - v
    update: |
      w = u*v^2
      u = u + 0.16*laplacian(u) - w + feed*(1 - u)
      v = v + 0.08*laplacian(v) + w - (feed + kill)*v
    edges: mirror
    warmup: 10000
  - {type: colorize, in: simulate.v, range: [0, 0.38], mix: oklab,
     palette: ["#071a2b", "#0d3b4f", "#d9603b", "#f6b26b", "#fff1d6"]}
  - {type: light, height: simulate.v, depth: 14}
  - {type: save, path: gray-scott.png}
