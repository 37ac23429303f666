version: 1
size: [16, 16]
frames: 2
stages:
  - {type: fill, colors: ["#f80", transparent], angle: {from: 0, to: 90}}
  - {type: save, path: a.webm}
  - {type: save, path: a.gif}
  - {type: save, path: film, format: gif}
