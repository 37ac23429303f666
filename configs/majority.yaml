# The majority rule freezes random spins into a maze of domains within a few dozen steps.
version: 3
size: [320, 180]
scale: 4
frames: 200
stages:
  - {type: random}
  - {type: majority, warmup: 0, stop: repeat}
  - {type: measure, path: spins.csv}
  - {type: colorize, palette: ["#14364f", "#f2dfbb"]}
  - {type: save, path: frozen.png, every: last}
