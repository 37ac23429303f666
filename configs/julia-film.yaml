# The paper-cut Julia set as c goes once round a circle: ten seconds that loop. Preview it with scale=0.25.
version: 3
size: [3840, 2160]
frames: 300
stages:
  - type: julia
    c: {abs: 0.7885, arg: {from: 0, to: 360, loop: true}}
    span: 4.9
    iterations: 200
    value: smooth
  - {type: colorize, name: glow, palette: ["#8e1f3d", "#e2492f", "#f9a03a", "#ffe9a8"], range: [10, 150], curve: log, inside: "#fff6dc"}

  - {type: mask, name: low, in: julia, select: outside, threshold: 11}
  - {type: shadow, name: low-shadow, radius: 20, offset: [10, 13]}
  - {type: fill, name: teal, angle: 30, colors: ["#3f9c9f", "#1b5573"]}
  - {type: composite, name: one, mask: low, shadow: low-shadow, front: teal, back: glow, sharpness: 1.2}

  - {type: mask, name: top, in: julia, select: outside, threshold: 6.2}
  - {type: shadow, name: top-shadow, radius: 48, offset: [24, 30]}
  - {type: fill, name: cream, gradient: radial, center: [0.3, 0.2], radius: 1.6, colors: ["#fbf5e6", "#e6d5b8"]}
  - {type: composite, mask: top, shadow: top-shadow, front: cream, back: one, sharpness: 1.4}
  - {type: save, path: julia.mp4}
