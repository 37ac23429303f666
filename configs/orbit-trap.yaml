# An orbit trap: each point of a Julia set shines by how near its orbit comes to a circle.
version: 3
size: [3840, 2160]
antialias: 2
stages:
  - {type: julia, c: -0.7269+0.1889i, span: 2.1, iterations: 45, trap: circle, trap_radius: 0.3, value: trap}
  - {type: colorize, curve: sqrt, range: [0, 0.12], mix: oklab, stops: [0, 0.1, 0.25, 0.5, 1],
     palette: ["#fffaf0", "#f7b955", "#c2405a", "#2c2a6e", "#05060f"]}
  - {type: save, path: trap.png}
