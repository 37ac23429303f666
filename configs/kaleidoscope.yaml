# A kaleidoscope with sixteen mirrors, held against a Julia set. Add `frames: 600` for a film in which it turns.
# To look at your own picture, replace the first three stages by {type: load, name: glass, path: flower.jpg}.
version: 3
size: [3840, 2160]
antialias: 2
stages:
  - {type: julia, size: 2400, c: -0.7498+0.0853i, center: 0.2+0.1i, span: 1.5, iterations: 1500, value: smooth}
  - {type: colorize, curve: log, period: 1.5, mix: oklab,
     palette: ["#081026", "#0f4c6b", "#27a39a", "#fdf3d0", "#f0a63a", "#c03a3f", "#46164a"]}
  - {type: light, name: glass, height: julia, curve: log, depth: 60, specular: 0.25}
  - type: calc
    inputs: {glass: glass}
    edges: mirror
    params: {mirrors: 8, look: -0.1-0.2i}
    value: |
      wedge = 2*pi/mirrors
      angle = abs(mod(arg(pixel), wedge) - wedge/2) + 2*pi*time
      glass(look + 0.62*abs(pixel)*exp(i*angle))*(1.08 - 0.17*norm(pixel))
  - {type: save, path: kaleidoscope.png}
