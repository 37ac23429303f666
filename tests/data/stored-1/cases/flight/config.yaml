version: 1
size: [20, 12]
frames: 7
stages:
  - {type: mandelbrot, center: {from: -2, to: 1i}, span: {keys: {0: 0.5, 2: 4, 6: 1e-20}}, iterations: 120}
  - {type: colorize}
  - {type: save, path: "{frame}.png"}
