# The metacatacryst, a breeder of 52 cells that Nick Gotts found in 2000, after a billion steps.
# Each pixel stands for 2^19 cells a side.
version: 3
size: [1600, 1040]
stages:
  - type: pattern
    rle: >-
      15366bo$15366bo$15364b2o$15363bo$15363bo$15363bo$15363bo6$15393bo$15392b2o$15390bo2bo2$15390bobo$15391bo133$
      15568b2o$15569b2o$15569bo29$15554bo$15553bobo$15555bo$15556bo507$59722b2o$59721b2o$59722bo29$59737bo$59736bobo$
      59736bo$59735bo13907$bo3bo$2bobo$o2bo$o$o21$33bo$32bo$31bo$32bo$33bo$29b3o!
  - {type: life, steps: 1e9}
  - {type: measure, path: population.csv}
  - {type: colorize, name: lines, in: life.overview, palette: ["#070b1a", "#ffe9b8"]}
  - {type: colorize, in: life.overview, palette: ["#000000", "#ff6a2b"]}
  - {type: blur, radius: 9}
  - {type: levels, white: 0.35}
  - {type: blend, front: levels, back: lines, mode: screen}
  - {type: save, path: breeder.png}
