# The stripe average, which draws the flow of the orbits, in the valley of the seahorses.
version: 3
size: [3840, 2160]
antialias: 2
stages:
  - {type: mandelbrot, center: -0.7459+0.1122i, span: 0.008, iterations: 3000, bailout: 1e4, value: stripe}
  - {type: colorize, curve: equalize, mix: oklab, inside: "#05070d",
     palette: ["#071426", "#124a66", "#3fa3a5", "#f3ecd2", "#e39b42", "#8c2f23"]}
  - {type: light, height: mandelbrot.distance, curve: sqrt, depth: 2, specular: 0.1}
  - {type: save, path: stripes.png}
