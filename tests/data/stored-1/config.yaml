# With `out`, one sample of each stored format at version 1. Never write them again.
version: 1
size: [16, 12]
seed: 18446744073709551615
frames: 2
stages:
  - {type: pattern, path: glider.rle}
  - {type: life, edges: wrap, stop: repeat}
  - {type: ising, temperature: 2.5, warmup: 3}
  - {type: measure, path: spins.csv}
  - {type: statistics, path: averages.csv}
  - {type: trail, decay: {keys: {0: 0.5, 8: 0.9}}}
  - {type: colorize}
  - {type: save, path: "{frame}.png"}
