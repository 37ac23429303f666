size: 4x3
frames: 2
stages:
  - {type: mandelbrot, center: {from: -2, to: 0 + 1i}, span: {from: 1e-20, to: 1e-400}, iterations: 900, value: distance, rotate: 9}
  - {type: save, path: "m{frame}.npy"}
  - {type: julia, c: [0, 1], center: 0, span: 1e-200, iterations: 700, precision: deep}
  - {type: save, path: "j{frame}.npy"}
