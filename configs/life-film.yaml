# Life with embers: each cell that dies cools over the next second, and the live ones glow.
version: 3
size: [320, 180]
scale: 4
frames: 450
stages:
  - {type: random, density: 0.22}
  - {type: life, warmup: 120}
  - {type: trail, decay: 0.95}
  - {type: colorize, palette: ember}
  - {type: blur, radius: 3}
  - {type: blend, front: blur, back: colorize, mode: screen, opacity: 0.7}
  - {type: save, path: life.mp4}
