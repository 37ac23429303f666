# A long exposure of Charles Corderman's acorn: seven cells that burn for 5,206 steps. Its gliders leave the canvas.
version: 3
size: [400, 250]
scale: 4
frames: 5206
stages:
  - {type: pattern, rle: bo$3bo$2o2b3o!, at: [228, 132]}
  - {type: life}
  - {type: measure, path: population.csv}
  - {type: trail, decay: 0.9995}
  - {type: colorize, palette: ember, grid: "#00000040"}
  - {type: save, path: acorn.png, every: last}
