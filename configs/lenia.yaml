# A school of Orbium, the glider of Lenia, each with its wake. animals/credit.txt has the animal's source.
version: 3
size: [640, 360]
scale: 3
frames: 240
stages:
  - {type: load, name: orbium, path: animals/orbium.npy, size: 20}
  # One animal in each tile of 80x60 cells, shifted a little.
  - type: calc
    name: school
    inputs: {orbium: orbium}
    edges: zero
    value: |
      across = floor(8*x); down = floor(6*y)
      shift = 22*sin(5*across + 9*down^2) + 9i*sin(7*across^2 + 3*down)
      orbium((80*(fract(8*x) - 0.5) + 60i*(fract(6*y) - 0.5) + round(re(shift)) + i*round(im(shift)))/10)
  - type: simulate
    inputs: {school: school}
    params: {mu: 0.15, sigma: 0.015, dt: 0.1}
    fields: {u: school, wake: 0}
    kernels:
      shell: {radius: 13, weight: (4*r*(1 - r))^4}
    update: |
      growth = 2*max(0, 1 - (convolve(u, shell) - mu)^2/(9*sigma^2))^4 - 1
      u = clamp(u + dt*growth, 0, 1)
      wake = 0.975*wake + 0.025*u
    observe: {mass: sites*mean(u)/48}
    warmup: 100
    steps: 2
  - {type: calc, inputs: {u: simulate.u, wake: simulate.wake}, value: 0.8*u + 0.45*sqrt(wake)}
  - {type: colorize, range: [0, 1], mix: oklab, palette: ["#04060f", "#14306b", "#1d9bb0", "#9be8c0", "#fffbe0"]}
  - {type: save, path: lenia.mp4}
  - {type: measure, path: mass.csv}
