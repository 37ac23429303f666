# The whole Mandelbrot set, in single precision. For a closer look:
#   gridloom run configs/mandelbrot.yaml mandelbrot.center=-0.9935+0.3i mandelbrot.span=0.045
version: 3
size: [1600, 1200]
stages:
  - {type: mandelbrot, center: -0.7, span: 3.3, iterations: 10_000, value: smooth, precision: single}
  - {type: colorize, shift: -0.2}
  - {type: save, path: mandelbrot.png}
