# A Buddhabrot in three colours, for the orbits that escape within 5,000, 500 and 50 steps.
version: 3
size: [3840, 2160]
stages:
  - &long
    type: scatter
    name: long
    start: c = 4*random() - 2 + 2*random()*i; z = 0
    step: z = z^2 + c
    until: abs(z) > 4
    plot: [z, conj(z)]   # The picture is symmetric, so the orbits start in one half of the plane.
    skip: 2
    iterations: 5000
    quality: 2000
    center: -0.5
    span: 5
    rotate: -90
  - {<<: *long, name: middle, iterations: 500}
  - {<<: *long, name: short, iterations: 50}
  - type: calc
    inputs: {long: long, middle: middle, short: short}
    value: rgb(1.05*(1 - exp(-(long/5.2)^1.45)), 1 - exp(-(middle/5.6)^1.5), 1 - exp(-(short/3.6)^1.35))
  - {type: save, path: buddhabrot.png}
