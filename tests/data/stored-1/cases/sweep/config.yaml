version: 1
size: [16, 16]
frames: 2
stages:
  - {type: random}
  - {type: life, steps: 5}
  - {type: measure, path: population.csv}
  - {type: julia, c: -1, span: {from: 4, to: 1, ease: smooth}}
  - {type: colorize}
  - {type: save, path: last.png, every: last}
sweep:
  seed: [1, 2]
