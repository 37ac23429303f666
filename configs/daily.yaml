# A new Julia set each day, the same on every machine. The crontab line, in which % would need a backslash:
#
#   0 6 * * * cd $HOME/gridloom && build/gridloom run configs/daily.yaml --out "$HOME/Pictures/daily/{date}"
size: [2560, 1440]
seed: date
antialias: 2
stages:
  - type: julia
    c: {abs: {random: [0.775, 0.80]}, arg: {random: [118, 172]}}
    span: 3
    rotate: {random: [-30, 30]}
    iterations: 600
    value: smooth
  - {type: colorize, curve: log, period: 3.2, shift: {random: [0, 1]}, inside: "#0c0a1e"}
  - {type: save, path: today.png}
