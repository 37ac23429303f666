# The triangle inequality average of a Julia set, like feathers.
version: 3
size: [3840, 2160]
antialias: 2
stages:
  - {type: julia, c: 0.285+0.012i, span: 2.7, rotate: 90, iterations: 1000, bailout: 1e12, value: triangle}
  - {type: colorize, curve: equalize, mix: oklab, stops: [0, 0.35, 0.65, 0.88, 1],
     palette: ["#0b0716", "#43206b", "#d1557f", "#ffd9a8", white]}
  - {type: save, path: triangle.png}
