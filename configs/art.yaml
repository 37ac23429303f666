# A Julia set cut out of three sheets of paper, one above the other, each casting its shadow on the next.
# Try: gridloom run configs/art.yaml julia.c=-0.8+0.156i scale=0.5
version: 3
size: [3840, 2160]
stages:
  - type: julia
    c: -0.7269+0.1889i
    span: 3.45
    iterations: 900
    value: smooth

  # The glow at the bottom.
  - {type: colorize, name: glow, palette: ["#8e1f3d", "#e2492f", "#f9a03a", "#ffe9a8", "#fffdf5"], range: [45, 700], curve: log, inside: "#fffdf5"}

  # Each sheet covers the points that escape sooner than its threshold.
  - {type: mask, name: low, in: julia, select: outside, threshold: 48}
  - {type: shadow, name: low-shadow, radius: 12, offset: [7, 9]}
  - {type: fill, name: navy, gradient: radial, colors: ["#15365a", "#0d1f3c"]}
  - {type: composite, name: one, mask: low, shadow: low-shadow, front: navy, back: glow, intensity: 0.7, sharpness: 1.2}

  - {type: mask, name: middle, in: julia, select: outside, threshold: 13}
  - {type: shadow, name: middle-shadow, radius: 30, offset: [16, 20]}
  - {type: fill, name: teal, angle: 30, colors: ["#5cb8b2", "#27798c"]}
  - {type: composite, name: two, mask: middle, shadow: middle-shadow, front: teal, back: one, sharpness: 1.4}

  - {type: mask, name: top, in: julia, select: outside, threshold: 7}
  - {type: shadow, name: top-shadow, radius: 48, offset: [24, 30]}
  - {type: fill, name: cream, gradient: radial, center: [0.3, 0.2], radius: 1.6, colors: ["#fbf5e6", "#e6d5b8"]}
  - {type: composite, mask: top, shadow: top-shadow, front: cream, back: two, sharpness: 1.4}

  - {type: save, path: art.png}
