version: 1
size: [16, 4]
stages:
  - {type: pattern, rle: glider}
  - {type: save, path: name.png}
  - {type: pattern, rle: ".O\n..O\nOOO"}
  - {type: save, path: rows.npy}
  - {type: pattern, rle: "#Life 1.05\n#R B36/S23\n.*\n***"}
  - {type: save, path: blocks.rle}
  - {type: pattern, rle: ".o\nooo"}
  - {type: save, path: letters.png}
