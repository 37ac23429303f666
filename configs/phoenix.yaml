# The Phoenix set, whose step also takes the point before the last.
version: 3
size: [3840, 2160]
antialias: 2
stages:
  - type: formula
    center: 0.2+0.66i
    span: 0.85
    rotate: 90
    iterations: 1000
    params: {k: 0.5667, p: -0.5}
    start: z = pixel; w = 0
    step: t = z; z = z^2 + k + p*w; w = t
    until: abs(z) > 256
    outputs: {smooth: n + 1 - log(log(abs(z)))/log(2)}
  - {type: colorize, in: formula.smooth, curve: log, range: [9, 450], mix: oklab, inside: "#12030a", stops: [0, 0.25, 0.45, 0.62, 0.8, 1],
     palette: ["#05040d", "#2b0f3a", "#b3242c", "#f99b2c", "#fff6d8", "#3d8fb0"]}
  - {type: save, path: phoenix.png}
