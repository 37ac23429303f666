# Finite-size scaling: the Binder cumulants of all sizes cross at the critical temperature, 2.269.
# After the run: gridloom report outputs/ising-scaling
frames: 100_000
stages:
  - {type: random}
  - {type: ising, update: metropolis, warmup: 10_000, steps: 4}
  - {type: statistics, path: averages.csv}
sweep:
  size: [8x8, 16x16, 32x32, 64x64]
  ising.temperature: {from: 2.17, to: 2.37, count: 11}
  seed: [1, 2]
