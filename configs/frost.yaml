# Frost from one cell, by an isotropic rule. A cell is born beside one edge, or beside an edge and the corner next to
# it. It then goes through 254 dying states, so its colour tells its age.
version: 3
size: [480, 270]
scale: 4
stages:
  - {type: pattern, rle: o!}
  - {type: life, rule: B1e2a/S/C256, steps: 240}
  - {type: colorize, palette: ["#070b1e", "#3b1a5a", "#b5367a", "#fb8761", "#fcfdbf"]}
  - {type: save, path: frost.png}
