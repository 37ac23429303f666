# Wolfram's rule 110 from a random row, with time running down. Gliders cross a regular background and collide.
version: 3
size: [640, 1]
scale: 3
frames: 360
stages:
  - {type: random}
  - {type: life, rule: Rule110}
  - {type: history}
  - {type: colorize, palette: ["#fff3d6", "#24305e"]}
  - {type: save, path: rule-110.png, every: last}
