# A fractal flame of three transforms: a soft ring, and two that take a random root, which repeat the ring in petals.
version: 3
size: [3840, 2160]
antialias: 2
stages:
  - type: scatter
    params: {petals: 8, beads: 18}
    start: z = random() + random()*i; tone = random()
    step: |
      pick = random()
      if pick < 0.16
        z = 0.42*random()^0.09*exp(2*pi*i*random())
        tone = 0.5*tone + 0.5
      elseif pick < 0.4
        w = z + 0.22
        z = 0.56*exp((-log(abs(w)) + i*(arg(w) + 2*pi*floor(beads*random())))/beads)
        tone = 0.5*tone + 0.27
      else
        w = 0.9*z + 0.56
        z = exp((-2.1*log(abs(w)) + i*(arg(w) + 2*pi*floor(petals*random())))/petals)
        tone = 0.62*tone
      endif
    outputs: {tone: tone}
    span: 8.2
  - {type: colorize, name: paint, in: scatter.tone, range: [0.05, 0.7], mix: oklab,
     palette: ["#2743c9", "#17b3c9", "#d6336c", "#ff922b", "#ffe8a3"]}
  - type: calc
    inputs: {paint: paint, density: scatter}
    params: {gamma: 1.9}
    value: |
      light = log(1 + 4*density)/log(40)
      paint*light^(1/gamma) + rgb(1, 0.9, 0.75)*max(0, light - 0.8)^2
  - {type: save, path: rose.png}
