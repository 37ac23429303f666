# A random soup in a box with dead edges, until it repeats: a snapshot every 200 steps, and the population curve.
version: 3
size: [320, 180]
scale: 4
seed: 2026
frames: 100_000
stages:
  - {type: random, density: 0.35}
  - {type: life, edges: dead, warmup: 0, steps: 10, stop: repeat}
  - {type: colorize, palette: ["#101828", "#ffd166"]}
  - {type: save, path: "soup-{frame}.png", every: 20}
  - {type: save, name: end, in: life, path: end.rle, every: last}
  - {type: measure, path: population.csv}
