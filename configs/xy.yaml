# The XY model at its Kosterlitz-Thouless transition, by the Metropolis algorithm. On 32x32 spins `chi` should agree
# with 452.114(31), from M. Hasenbusch, J. Phys. A 38, 5869 (2005).
version: 3
size: 32
frames: 1000
stages:
  - type: simulate
    replicas: 64
    params: {beta: 1.1199}
    fields: {t: 0}
    order: sublattices
    update: |
      h = exp(i*t[1, 0]) + exp(i*t[-1, 0]) + exp(i*t[0, 1]) + exp(i*t[0, -1])
      tried = mod(t + 4*(random() - 0.5), 2*pi)
      t = if(random() < exp(beta*re((exp(i*tried) - exp(i*t))*conj(h))), tried, t)
    observe:
      energy: -mean(cos(t - t[1, 0]) + cos(t - t[0, 1]))
      chi: sites*(mean(cos(t))^2 + mean(sin(t))^2)
      chi2: (sites*(mean(cos(t))^2 + mean(sin(t))^2))^2
    derived: {binder: 1 - chi2/(3*chi^2)}
    warmup: 5000
    steps: 40
  - {type: statistics, path: averages.csv}
