# The islands of the Anneal rule, cut from paper. The low sheet is the same soup at an earlier step.
version: 3
size: [1280, 720]
scale: 2
seed: 4
stages:
  - {type: random}
  - {type: life, name: early, rule: B4678/S35678, steps: 150}
  - {type: shadow, name: early-shadow, radius: 6, offset: [3, 4]}
  - {type: life, name: late, in: random, rule: B4678/S35678, steps: 2500}
  - {type: shadow, name: late-shadow, radius: 14, offset: [7, 9]}

  - {type: fill, name: sea, angle: 40, colors: ["#1d7a8c", "#16385e"]}
  - {type: fill, name: coral, angle: 40, colors: ["#f7b267", "#e5574f"]}
  - {type: fill, name: cream, colors: ["#fbf5e6", "#ecdcc0"]}
  - {type: composite, name: low, mask: early, shadow: early-shadow, front: coral, back: sea, sharpness: 1.5}
  - {type: composite, mask: late, shadow: late-shadow, front: cream, back: low, sharpness: 1.5}
  - {type: save, path: papercut.png}
