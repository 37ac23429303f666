version: 1
size: [20, 12]
frames: 3
stages:
  - type: mandelbrot
    center: -0.7436438870371587+0.1318259042053120i
    span: {from: 1e-9, to: 1e-12}
    iterations: 5000
  - {type: colorize}
  - {type: save, path: "{frame}.png"}
