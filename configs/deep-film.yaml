# From the whole set down to a minibrot 1e-61 wide, in a minute. Each view computes its reference orbit once.
size: [1920, 1080]
frames: 1800
antialias: 2
stages:
  - type: mandelbrot
    location: places/currents.kfr
    span: {from: 4, to: 1.2e-60}
    iterations: {from: 2000, to: 300_000, ease: geometric}
    value: smooth
  - {type: colorize, curve: sqrt, period: 6}
  - {type: light, height: mandelbrot.distance, curve: sqrt, depth: 2, specular: 0.1}
  - {type: save, path: dive.mp4}
