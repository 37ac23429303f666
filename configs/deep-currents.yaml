# Two whirlpools, 4e-45 wide, on the way to a minibrot of period 2088.
version: 3
size: [3840, 2160]
antialias: 2
stages:
  - type: mandelbrot
    center: [-0.7756837010171390992480463161566992245057076918646608034210956928027393618,
             0.1364674275814621713511393078350241934777023368575713878539860699660193856]
    span: 4.4e-45
    rotate: 72
    iterations: 50_000
    value: smooth
  - {type: colorize, period: 620, shift: 0.1}
  - {type: light, height: mandelbrot.distance, curve: sqrt, depth: 2, specular: 0.1}
  - {type: save, path: currents.png}
