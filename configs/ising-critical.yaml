# The critical point, with clusters of every size. Each pixel is the mean of four spins. The run takes about ten seconds
# on a large GPU; on a CPU, try size=1536x864 resize.size=768x432 ising.steps=20000.
version: 3
size: [7680, 4320]
stages:
  - {type: random}
  - {type: ising, temperature: 2.269185, update: metropolis, steps: 500_000}
  - {type: resize, size: [3840, 2160]}
  - {type: blur, radius: 0.8}
  - {type: colorize, palette: ["#0b1d3a", "#1f6f8b", "#e8e4d4", "#e98a3c", "#7a1b22"]}
  - {type: save, path: critical.png}
