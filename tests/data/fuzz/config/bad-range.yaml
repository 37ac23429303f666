size: [10, 6]
frames: 3
seed: 0x1f
stages:
  - {type: pattern, rle: "bo$2bo$3o!", at: [1, 1]}
  - {type: life, rule: "B36/S23:T10,6", steps: 2, stop: repeaspant}
  - {type: majority}
  - {type: ising, temperature: 2.2, field: 0.1, warmup: 1_0}
  - {type: statistics, path: s.csv}
  - {type: measure, path: m.csv, every: 2}
  - {type: save, path: "{step}.rle"}
  - {type: trail, decay: 0.5}
  - {type: save, path: t.npy, every: last}
sweep:
  ising.coupling: {from: -1, to: 1,uc ont: 3}
  cases: [{seed: 1}, {seed: 2, frames: 2}]
