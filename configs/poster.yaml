# Spirals beaten out of copper: an A1 sheet at 300 dots an inch. Preview it with scale=0.2.
version: 3
size: [9933, 7016]
antialias: 2
stages:
  - {type: mandelbrot, center: -0.77499+0.13713i, span: 0.0008, rotate: 30, iterations: 4000, value: smooth}
  - {type: colorize, palette: copper, curve: log, period: 1.6, shift: 0.1}
  - {type: light, height: mandelbrot.distance, curve: sqrt, depth: 14, elevation: 40, specular: 0.2}
  - {type: fill, name: vignette, gradient: radial, colors: [white, white, "#9a8c86"]}
  - {type: blend, front: vignette, back: light, mode: multiply}
  - {type: save, path: poster.png}
