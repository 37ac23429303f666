# A new Julia set each day, the same on every machine. The crontab line, in which % would need a backslash:
#
#   0 6 * * * cd $HOME/gridloom && build/gridloom run configs/daily.yaml --out "$HOME/Pictures/daily/{date}"
version: 3
size: [2560, 1440]
seed: date
antialias: 2
stages:
  - type: julia
    # The most intricate sets have a c just outside the Mandelbrot set: beside its cardioid, or beside its largest disc.
    c:
      formula: |
        beyond = (1.012 + 0.03*random())*exp(i*(0.5 + 2.55*random()))
        if(random() < 0.7, beyond/2 - beyond^2/4, beyond/4 - 1)
    span: {random: [1.3, 3.2], geometric: true}
    rotate: {random: [0, 180]}
    iterations: 1500
    value: {pick: [smooth, smooth, stripe, triangle]}
  - type: colorize
    curve: equalize
    period: {random: [0.6, 1.5], geometric: true}
    shift: {random: [0, 1]}
    palette: {pick: [dusk, ember, ocean, forest, orchid, copper]}
    inside: "#0c0a1e"
  - {type: save, path: today.png}
