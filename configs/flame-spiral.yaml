# A fractal flame whose strongest transform winds the others into a spiral. Its faint parts are smoothed.
version: 3
size: [3840, 2160]
antialias: 2
stages:
  - type: scatter
    start: z = random() + random()*i; tone = random()
    step: |
      pick = random()
      if pick < 0.82
        z = 0.935*exp(0.62i)*z
        tone = 0.93*tone
      elseif pick < 0.96
        w = (0.9 + 0.5i)*z - 0.35
        z = 1.5 + 0.26*w/norm(w)               # Spherical.
        tone = 0.3*tone + 0.7
      else
        w = 0.8*z + 0.3i
        z = 1.5 + 0.3*w*exp(-i*norm(w))        # Swirl.
        tone = 0.5*tone + 0.3
      endif
    outputs: {tone: tone}
    center: 0.2+0.2i
    span: 5.4
  - {type: colorize, name: paint, in: scatter.tone, range: [0.1, 0.9], mix: oklab,
     palette: ["#ffe9b0", "#ff9a3c", "#e03a5e", "#7a4bd6", "#1fa8e0", "#8ff7e2"]}
  - type: calc
    name: sharp
    inputs: {paint: paint, density: scatter}
    params: {gamma: 1.5}
    value: |
      light = log(1 + 3*density)/log(36)
      paint*light^(1/gamma) + rgb(1, 1, 1)*max(0, light - 0.85)^2
  - {type: blur, name: soft, radius: 2}
  - {type: blur, name: nearby, in: scatter, radius: 2}
  - {type: calc, name: faint, inputs: {nearby: nearby}, value: '1 - smoothstep(0.02, 0.2, nearby)'}
  - {type: blend, front: soft, back: sharp, mask: faint}
  - {type: save, path: spiral.png}
