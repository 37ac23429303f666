# Lace 1e-570 wide, far below the range of a double, drawn in ink by its distance from the set.
version: 3
size: [3840, 2160]
antialias: 2
stages:
  - {type: mandelbrot, location: places/lacework.kfr, value: distance}
  - {type: colorize, palette: ["#10193a", "#b0483a", "#e9c78c", "#fbf4e2"], curve: log, range: [0, 3], inside: "#10193a"}
  - {type: save, path: lacework.png}
