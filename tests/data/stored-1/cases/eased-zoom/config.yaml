version: 1
size: [20, 12]
frames: 4
stages:
  - {type: mandelbrot, center: {from: -0.5, to: 1i}, span: {from: 4, to: 1e-30, ease: smooth}, iterations: 120}
  - {type: colorize}
  - {type: save, path: "{frame}.png"}
