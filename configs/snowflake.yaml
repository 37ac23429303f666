# A snowflake from one cell on a hexagonal grid, after Norman Packard: a cell freezes beside one, three or five frozen
# cells. Older ice is darker.
version: 3
size: [128, 112]
scale: 12
antialias: 2
frames: 54
stages:
  - {type: pattern, rle: o!}
  - {type: life, name: ice, rule: B135/S0123456H}
  - {type: pattern, name: seed, rle: o!}
  - {type: life, name: older, rule: B135/S0123456H, warmup: 0}
  - {type: calc, inputs: {ice: ice, older: older}, value: ice - older}
  - {type: mask, threshold: 0.5}
  - {type: trail, decay: 0.965}
  - {type: colorize, shape: hexagon, grid: "#06102480", palette: ["#061024", "#1c4f9c", "#4fb3e8", "#c8f0ff", white]}
  - {type: save, path: snowflake.png, every: last}
