# The transition of the +-J spin glass on the cubic lattice, from the crossing of xi_q/L. The Janus collaboration found
# T = 1.1019(29) and xi/L = 0.6516(32), which small sizes only approach. It takes two minutes on a large GPU.
# After the run: gridloom report outputs/spin-glass
version: 3
frames: 2000
stages:
  - {type: random, depth: cube, replicas: 4096}
  - {type: ising, bonds: signs, temperatures: {from: 1.05, to: 1.6, count: 12}}
  - {type: statistics, path: glass.csv}
sweep:
  cases:
    - {size: 4, ising.warmup: 20000, ising.steps: 10, random.replicas: 32768}
    - {size: 6, ising.warmup: 40000, ising.steps: 20, random.replicas: 16384}
    - {size: 8, ising.warmup: 100000, ising.steps: 50, random.replicas: 8192}
    - {size: 12, ising.warmup: 400000, ising.steps: 200}
