# A Generations rule: a cell that dies fades through the palette, and waves curl into spirals.
size: [640, 360]
scale: 3
stages:
  - {type: random, density: 0.3}
  - {type: life, rule: B23/S23/C8, steps: 600}
  - {type: colorize, palette: orchid}
  - {type: save, path: generations.png}
