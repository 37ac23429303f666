# From the whole set down to a minibrot 1e-61 wide, in a minute. Each ring of the zoom is computed once.
version: 3
size: [1920, 1080]
frames: 1800
antialias: 2
stages:
  - type: mandelbrot
    location: places/currents.kfr
    span: {from: 4, to: 1.2e-60}
    iterations: 300_000
    deep_below: 1e-13    # doubles can tell the inside of the set long before the last iteration
    value: smooth
    reuse: true
  - {type: colorize, curve: sqrt, period: 6}
  - {type: light, height: mandelbrot.distance, curve: sqrt, depth: 2, specular: 0.1}
  - {type: save, path: dive.mp4}
