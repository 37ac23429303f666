version: 3
size: 8
stages: [{type: random}, {type: life}, {type: measure, path: m.csv}]
sweep: {seed: [1, 2]}
