# Twenty seconds into the Seahorse Valley, magnifying four billion times.
version: 3
size: [1920, 1080]
frames: 600
antialias: 2
stages:
  - type: mandelbrot
    center: {from: -0.6, to: -0.743643887037151+0.131825904205330i}
    span: {from: 4.4, to: 1e-9}
    iterations: {from: 500, to: 8000}
    value: smooth
  - {type: colorize, period: 14, curve: sqrt}
  - {type: save, path: zoom.mp4}
