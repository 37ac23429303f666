# A thicket 1e-185 wide, from a Kalles Fraktaler file, lit as a relief.
version: 3
size: [3840, 2160]
antialias: 2
stages:
  - {type: mandelbrot, location: places/brambles.kfr, value: smooth}
  - {type: colorize, palette: copper, period: 2600}
  - {type: light, height: mandelbrot.distance, curve: sqrt, depth: 3, specular: 0.15}
  - {type: save, path: brambles.png}
