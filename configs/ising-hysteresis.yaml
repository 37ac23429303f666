# A magnet in a field that swings down and up again. Plot `magnetization` against `ising.field` to see the loop.
version: 3
size: [512, 512]
frames: 400
stages:
  - {type: random, density: 1}
  - {type: ising, temperature: 1.7, steps: 5, field: {keys: {0: 0.5, 200: -0.5}, loop: true}}
  - {type: measure, path: loop.csv}
  - {type: colorize, palette: ["#16385e", "#c9622f"]}
  - {type: text, text: "h = {ising.field:+.3f}", height: 0.06}
  - {type: blend, front: text, back: colorize}
  - {type: save, path: "spins-{frame}.png", every: 20}
