version: 1
size: [20, 12]
seed: 3
stages:
  - {type: mandelbrot, location: place.kfr, value: smooth}
  - {type: colorize, palette: colors.map, shift: {random: [0, 1]}}
  - {type: save, path: place.png}
  - {type: pattern, path: glider.rle}
  - {type: life, steps: 9}
  - {type: save, path: glider.png}
  - {type: fill, name: unread}
