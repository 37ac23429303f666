version: 1
size: [12, 10]
seed: 5
frames: 3000
stages:
  - {type: random}
  - {type: ising, temperature: 2.6, field: 0.05, warmup: 100}
  - {type: statistics, path: averages.csv}
  - {type: save, path: spins.png, every: last}
