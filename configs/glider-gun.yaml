# Bill Gosper's glider gun. For a pattern of your own, write `path: FILE` in place of `rle`.
version: 3
size: [128, 72]
scale: 10
frames: 30
stages:
  - type: pattern
    at: [18, 5]
    rle: >-
      24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$
      2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!
  - {type: life, warmup: 210}
  - {type: colorize, palette: ["#0f1b2d", "#7fe7d0"], grid: "#1c2c44"}
  - {type: save, path: "gun-{frame}.png"}
