# Grain growth: spins of 24 states, dropped below their transition, coarsen into a foam of crystals.
# On a CPU, try size=960x540 potts.steps=800.
version: 3
size: [1920, 1080]
stages:
  - {type: random, states: 24}
  - {type: potts, temperature: 0.42, steps: 3000}
  - {type: potts, name: polish, temperature: 0, steps: 8}
  - {type: colorize, palette: ["#10243e", "#1f6f8b", "#7fc8b5", "#f4ecd0", "#f2a541", "#c8452d", "#4a1630"]}
  - {type: save, path: grains.png}
