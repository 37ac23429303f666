size: 8
frames: 3
stages:
  - type: julia
    c: {formula: 0.7*exp(2*pi*i*time) + noise(frame)/9}
    span: {formula: 2 + sin(frame)}
    center: {keys: {0: 0, 5: [{formula: random()}, {pick: [0, 1]}]}}
    iterations: {random: [2, 20], geometric: true}
  - {type: colorize, palette: {pick: [ember, [black, {formula: "rgb(time, 0, 1)"}]]}}
  - {type: calc, inputs: {a: colorize}, edges: wrap, value: "a(2*pixel) + a[1, 0]"}
  - {type: save, path: "{frame}.png"}
