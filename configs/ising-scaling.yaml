# The critical point of the square lattice, 2.269185, from the crossing of xi/L. It takes some seconds on a large GPU; on a
# CPU, try `frames=300 random.replicas=16`. After the run: gridloom report outputs/ising-scaling
version: 3
frames: 2000
stages:
  - {type: random, density: 1, replicas: 1500}
  - {type: ising, warmup: 150, steps: 2}
  - {type: statistics, path: averages.csv}
sweep:
  size: [64, 128]
  ising.temperature: [2.268, 2.269, 2.270]
