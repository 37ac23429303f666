# 268 million cells on a torus, to be timed: gridloom run configs/life-torus.yaml --timings
version: 3
size: [16364, 16364]
frames: 4
stages:
  - {type: random}
  - {type: life, steps: 1024}
  - {type: measure, path: population.csv}
  - {type: resize, size: [1024, 1024]}
  - {type: colorize, palette: ember, range: [0, 0.14]}
  - {type: save, path: density.png, every: last}
