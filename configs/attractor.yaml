# Clifford Pickover's attractor, in inks on paper. The ink's colour is the length of the jump that led to the point.
version: 3
size: [3840, 2160]
stages:
  - type: scatter
    params: {a: -1.7, b: 1.8, c: -1.9, d: -0.4}
    start: z = random() + random()*i; jump = 0
    step: |
      next = sin(a*im(z)) + c*cos(a*re(z)) + (sin(b*re(z)) + d*cos(b*im(z)))*i
      jump = abs(next - z)
      z = next
    outputs: {tone: jump/4.2}
    center: 0.02-0.04i
    span: 6.4
    quality: 2000
  - {type: colorize, name: ink, in: scatter.tone, mix: oklab, palette: ["#0b2545", "#13678a", "#45a29e", "#d98324", "#a4161a", "#3c0919"]}
  - type: calc
    inputs: {ink: ink, density: scatter}
    value: |
      cover = log(1 + 6*density)/log(26)
      mix(rgb(0.97, 0.95, 0.9), ink, min(cover, 1))*min(1, 1.6 - 0.6*cover)
  - {type: save, path: attractor.png}
