# Each kind of state, table and input that format 3 has added.
version: 3
size: [24, 16]
frames: 2
stages:
  - type: simulate
    params: {k: {keys: {0: 0.1, 3: 0.2}}}
    fields: {u: random()}
    update: u = u + k*laplacian(u) + 0.01*normal()
    steps: 3
  - {type: measure, path: means.csv}
  - {type: colorize, palette: named.ugr, palette_name: Tide, shift: {pick: [0.1, 0.2]}}
  - {type: text, text: AB, font: shapes.ttf, size: [12, 8], height: 0.7}
  - {type: blend, front: text, back: colorize, anchor: top}
  - {type: save, path: "{frame}.png"}
  - {type: random, size: 4, depth: cube, replicas: 2}
  - {type: ising, bonds: signs, temperatures: [1.5, 2, 2.5], steps: 10}
  - {type: measure, path: glass.csv}
  - {type: histogram, of: energy, bins: 8, path: energies.csv}
  - {type: pattern, apgcode: xq4_153}
  - {type: life, edges: none, steps: 50}
  - {type: measure, path: life.csv, changes: true}
