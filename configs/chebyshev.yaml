# A Julia set of a Chebyshev polynomial, whose degree is the bound of a loop. docs/formulas.md shows this formula in
# Ultra Fractal's form, beside the table for porting.
version: 3
size: [3840, 2160]
antialias: 2
stages:
  - type: formula
    params: {degree: 5, c: 0.07+0.194i}
    span: 1.7
    rotate: -12
    start: z = pixel
    step: |
      lower = 1; upper = z
      for k = 2 to degree
        next = 2*z*upper - lower
        lower = upper; upper = next
      endfor
      z = c*upper
    until: abs(z) > 1000
    iterations: 800
    outputs: {smooth: n + 1 - log(log(abs(z)))/log(degree)}
  - {type: colorize, in: formula.smooth, curve: log, range: [2.5, 330], mix: oklab,
     stops: [0, 0.14, 0.42, 0.6, 0.7, 0.84, 1],
     palette: ["#070912", "#101c3a", "#1d6b7d", "#e8b45a", "#fff4dc", "#c2452d", "#2a0c2e"]}
  - {type: save, path: chebyshev.png}
