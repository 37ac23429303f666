# A moth in the rigging of the burning ship, 1e-50 wide. The location also gives the formula and a slight stretch.
# On a GeForce card: gridloom run configs/deep-ship.yaml mandelbrot.precision=deep-single
version: 3
size: [3840, 2160]
antialias: 2
stages:
  - {type: mandelbrot, location: places/embers.kfr, value: distance}
  - {type: colorize, palette: ["#140a12", "#7a1c1c", "#e8641b", "#ffc65c", "#fff4d6"], range: [0, 150], curve: log}
  - {type: light, height: mandelbrot.distance, curve: sqrt, depth: 1.5, specular: 0.1}
  - {type: save, path: ship.png}
