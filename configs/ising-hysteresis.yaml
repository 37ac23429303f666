# A magnet in a field that swings down and up again. Plot `magnetization` against `ising.field` to see the loop.
size: [512, 512]
frames: 400
stages:
  - {type: random, density: 1}
  - {type: ising, temperature: 1.7, steps: 5, field: {keys: {0: 0.5, 200: -0.5}, loop: true}}
  - {type: measure, path: loop.csv}
  - {type: colorize, palette: ["#16385e", "#f7b267"]}
  - {type: save, path: "spins-{frame}.png", every: 20}
