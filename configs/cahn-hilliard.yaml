# Two liquids unmix under the Cahn-Hilliard equation: droplets on either side, and a maze where the mixture is even.
# The mean of c in mass.csv stays as it began.
version: 3
size: [768, 432]
scale: 2.5
frames: 40
stages:
  - type: simulate
    params: {dt: 0.02}
    fields:
      c: 0.9*(x - 0.5) + 0.2*(random() - 0.5)
      mu: 0
    update:
      - mu = c^3 - c - laplacian(c)
      - c = c + dt*laplacian(mu)
    edges: mirror
    observe:
      mass: mean(c)
      energy: mean((c^2 - 1)^2/4 + ((c[1, 0] - c)^2 + (c[0, 1] - c)^2)/2)
    steps: 1000
  - {type: measure, path: mass.csv}
  - {type: colorize, in: simulate.c, range: [-1, 1], mix: oklab, palette: ["#14213d", "#3a4a7a", "#c8553d", "#f4c95d"]}
  - {type: light, height: simulate.c, depth: 2.5}
  - {type: save, path: cahn-hilliard.png, every: last}
