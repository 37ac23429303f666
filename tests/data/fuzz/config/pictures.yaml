size: 12x8
frames: 3
scale: 1.5
antialias: 2
stages:
  - &v {type: julia, c: {abs: 0.78, arg: {from: 0, to: 90, loop: true}}, span: [3, 2], value: smooth, power: 2}
  - {type: colorize, palette: ["#102", {from: black, to: "#ffffff80"}], range: [1, 50], curve: log}
  - {<<: *v, name: d, value: distance, variant: tricorn, precision: single, bailout: 9}
  - {type: blur, radius: {keys: {0: 0.5, 2: 1}, ease: smooth}}
  - {type: light, in: colorize, height: blur, depth: {random: [1, 3]}}
  - {type: levels, gamma: 2}
  - {type: mask, in: d, threshold: 1}
  - {type: shadow, radius: 2, offset: [1, -1]}
  - {type: fill, gradient: radial, colors: [white, transparent], center: [0.5, 0.5]}
  - {type: composite, mask: mask, shadow: shadow, front: fill, back: levels}
  - {type: blend, front: composite, back: fill, mode: screen}
  - {type: crop, at: [-2, 1], size: 9x9}
  - {type: resize, size: [5, 11]}
  - {type: save, path: "a{frame}.png", depth: 16}
