# Zircon Zity: the Lyapunov exponent of the logistic map, whose rate takes the point's two parts by turns. Gold is stable.
version: 3
size: [3840, 2160]
antialias: 2
stages:
  - type: formula
    center: 3.7+2.95i
    span: [0.9, 0.6]
    rotate: 90
    iterations: 1200
    start: x = 0.5; sum = 0
    step: |
      rate = if(n - 12*floor(n/12) < 6, re(pixel), im(pixel))
      x = rate*x*(1 - x)
      sum = sum + log(abs(rate*(1 - 2*x)))
    outputs: {exponent: sum/n}
  - {type: colorize, in: formula.exponent, range: [-1.5, 0.5], mix: oklab, stops: [0, 0.4, 0.65, 0.75, 0.75, 0.85, 1],
     palette: ["#0d0603", "#5e2c0c", "#d9931f", "#fff1b8", "#02040c", "#0b2350", "#2f6db0"]}
  - {type: save, path: lyapunov.png}
