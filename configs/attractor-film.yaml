# Peter de Jong's attractor, whose parameters go round a small loop. The film loops too.
version: 3
size: [1920, 1080]
frames: 600
stages:
  - type: scatter
    params:
      a: {formula: 1.45 + 0.08*cos(2*pi*time)}
      b: {formula: -2.3 + 0.08*sin(2*pi*time)}
      c: {formula: 2.4 + 0.06*sin(4*pi*time)}
      d: -2.1
    start: z = random() + random()*i
    step: z = sin(a*im(z)) - cos(b*re(z)) + (sin(c*re(z)) - cos(d*im(z)))*i
    skip: 8
    iterations: 40   # Short orbits have no time to settle where some parameters make them periodic.
    span: [5.2, 4.4]
  - {type: colorize, palette: ember}
  - {type: save, path: attractor.mp4}
