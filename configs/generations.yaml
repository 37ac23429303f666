# A Generations rule: a cell that dies fades through the palette, behind fronts that bloom and collide.
version: 3
size: [384, 216]
scale: 5
stages:
  - {type: random, density: 0.3}
  - {type: life, rule: B34678/S234/C24, steps: 600}
  - {type: colorize, palette: orchid}
  - {type: save, path: generations.png}
