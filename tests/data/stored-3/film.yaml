version: 3
size: [3, 2]
frames: 250
stages:
  - {type: calc, value: x > time}
  - {type: mask, threshold: 0.5}
  - {type: save, path: a.gif}
  - {type: save, path: a.npy, stack: true}
