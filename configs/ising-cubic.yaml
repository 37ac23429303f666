# The critical point of the cubic lattice, 1/T = 0.2216546, from the crossing of xi/L. It takes under a minute on a large
# GPU. After the run: gridloom report outputs/ising-cubic
version: 3
frames: 1000
stages:
  - {type: random, density: 1, depth: cube, replicas: 200}
  - {type: ising, warmup: 300, steps: 8}
  - {type: statistics, path: averages.csv}
sweep:
  size: [32, 64]
  ising.temperature: [4.511, 4.512]
