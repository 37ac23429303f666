# Ripples in Larger than Life. A cell fires when 5 to 16 of those within six cells of it do, and then rests for 22 steps.
version: 3
size: [1920, 1080]
seed: 3
stages:
  - {type: random, density: 0.05}
  - {type: life, rule: "R6,C24,S,B5-16,NC", steps: 500}
  - {type: colorize, palette: ["#070b1e", "#12355b", "#1f8a9e", "#f2d388", "#fffaf0"], mix: oklab}
  - {type: save, path: ripples.png}
