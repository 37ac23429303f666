version: 1
stages:
  - {type: load, path: p3.jpg}
  - {type: save, path: p3.png}
  - {type: load, path: linear.png}
  - {type: save, path: linear.png}
