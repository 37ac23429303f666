# The first Magnet set, from the renormalization of a Potts model. An orbit either flies off or settles at 1.
version: 3
size: [3840, 2160]
antialias: 2
stages:
  - type: formula
    center: 1.0+1.66i
    span: 1.9
    rotate: 170
    iterations: 500
    start: z = 0; way = 0
    step: |
      z = ((z^2 + pixel - 1)/(2*z + pixel - 2))^2
      way = way + exp(-abs(z)/4 - 0.5/abs(z - 1))
    until: abs(z) > 1e3 or abs(z - 1) < 1e-3
    outputs: {way: way, flown: abs(z) > 2}
  - {type: colorize, name: settled, in: formula.way, curve: log, range: [0.5, 16], mix: oklab, inside: "#060b14",
     palette: ["#061424", "#0f5c73", "#7fd6c8", "#f5fff5"]}
  - {type: colorize, name: flown, in: formula.way, curve: log, range: [0.5, 16], mix: oklab, inside: "#060b14",
     palette: ["#1a0710", "#a8322c", "#f7b24a", "#fffbea"]}
  - {type: blend, front: flown, back: settled, mask: formula.flown}
  - {type: save, path: magnet.png}
