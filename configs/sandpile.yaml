# A sandpile from a rule table. Six grains on every cell topple until none has more than three.
version: 3
size: [640, 360]
scale: 3
stages:
  - {type: random, density: 1}
  - {type: life, rule: rules/Sandpile.rule, edges: dead, steps: 150000}
  - {type: colorize}
  - {type: save, path: sandpile.png}
