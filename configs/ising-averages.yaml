# Equilibrium averages with their errors. On an endless lattice at T = 2, e = -1.745565 and |m| = 0.911319.
version: 3
size: 128
frames: 20_000
stages:
  - {type: random, density: 1}
  - {type: ising, temperature: 2, warmup: 200}
  - {type: statistics, path: averages.csv}
