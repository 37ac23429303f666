# Each .csv and .rle file here is other under format 2's defaults.
version: 1
size: [12, 10]
stages:
  - {type: pattern, rle: "#CXRLE Gen=9\nx = 3, y = 3\nbo$2bo$3o!"}
  - {type: crop, size: [12, 10]}
  - {type: life, steps: 40, stop: repeat}
  - {type: measure, path: edges.csv}
  - {type: save, path: "edges-{step}.png"}

  - {type: pattern, rle: "x = 3, y = 2, rule = B0/S1:T12,10\n3o$o!"}
  - {type: life, steps: 3}
  - {type: save, path: b0.rle}
  - {type: life, steps: 2}
  - {type: save, path: second.rle}
  - {type: majority}
  - {type: measure, path: step.csv}

  - {type: pattern, rle: "x = 3, y = 1, rule = B2/S\n3o!"}
  - {type: mask}
  - {type: save, path: mask.rle}
  - {type: life, steps: 2}
  - {type: save, path: masked.rle}

  - {type: random}
  - {type: life, rule: /2/4, steps: 2}
  - {type: measure, path: dying.csv}
