# Hot spins dropped far below the critical temperature: domains form, and grow as the square root of time.
version: 3
size: [1920, 1080]
frames: 360
stages:
  - {type: random}
  - {type: ising, temperature: 1.4, steps: 12}
  - {type: measure, path: quench.csv}
  - {type: shadow, radius: 7, offset: [3, 4]}
  - {type: fill, name: up, angle: 30, colors: ["#fbeed2", "#f2b873"]}
  - {type: fill, name: down, angle: 30, colors: ["#2a8a9a", "#1b3f6b"]}
  - {type: composite, mask: ising, shadow: shadow, front: up, back: down}
  - {type: save, path: quench.mp4}
