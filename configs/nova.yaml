# Nova: Newton's method for z^3 - 1, with the pixel's point added in each step.
version: 3
size: [3840, 2160]
antialias: 2
stages:
  - type: formula
    center: -0.36
    span: 1.25
    rotate: 90
    iterations: 600
    start: z = 1; change = 1; way = 0
    step: |
      change = (z^3 - 1)/(3*z^2) - pixel
      z = z - change
      way = way + exp(-0.1/abs(change))
    until: abs(change) < 1e-5
    outputs: {way: way}
  - {type: colorize, in: formula.way, curve: equalize, mix: oklab, inside: "#0a0614", stops: [0, 0.45, 0.72, 0.88, 0.96, 1],
     palette: ["#070a1c", "#16306b", "#b0457a", "#f59a4a", "#fff3d6", "#5a2340"]}
  - {type: save, path: nova.png}
