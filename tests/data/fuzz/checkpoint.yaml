# The config of the checkpoints and records beside it.
size: 6x4
frames: 4
stages:
  - {type: random}
  - {type: ising, temperature: 2, warmup: 1}
  - {type: statistics, path: s.csv}
  - {type: life, rule: B2/S/C3, stop: repeat}
  - {type: trail}
  - {type: save, path: a.npy, every: last}
