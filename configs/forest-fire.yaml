# The forest fire of Drossel and Schwabl: trees grow at random, lightning is rare, and a fire takes every tree that it
# touches. Burnt ground glows for a while.
version: 3
size: [960, 540]
scale: 2
frames: 300
stages:
  - type: simulate
    params: {growth: 0.003, lightning: 4e-7}
    fields: {tree: random() < 0.4, fire: 0, glow: 0}
    update: |
      catches = fire[1, 0] + fire[-1, 0] + fire[0, 1] + fire[0, -1] > 0
      fire = tree and (catches or random() < lightning)
      tree = if(tree, not fire, random() < growth)
      glow = max(0.96*glow, fire)
    observe: {trees: mean(tree), burning: mean(fire)}
    warmup: 2000
    steps: 2
  - {type: measure, path: forest.csv}
  - type: calc
    inputs: {tree: simulate.tree, glow: simulate.glow}
    value: mix(rgb(0.03, 0.04, 0.05), rgb(0.1, 0.42, 0.25), tree) + rgb(1.6*glow, 0.9*glow^2, 0.5*glow^6)
  - {type: save, path: forest-fire.mp4}
