# Vortices of the XY model after a sudden cooling, as crossed polarizers would show them in a liquid crystal. The hue is
# the spin's angle.
version: 3
size: [640, 360]
scale: 3
stages:
  - type: simulate
    fields: {t: 2*pi*random()}
    # Without some heat the vortices would stick to the lattice. It is turned off for the last steps.
    update: |
      torque = sin(t[1, 0] - t) + sin(t[-1, 0] - t) + sin(t[0, 1] - t) + sin(t[0, -1] - t)
      t = t + 0.15*torque + (n < 2400)*(random() - 0.5)
    warmup: 2700
  - type: calc
    inputs: {t: simulate}
    value: oklch(0.22 + 0.62*abs(sin(2*t))^0.8, 0.03 + 0.1*abs(sin(2*t)), 180*t/pi)
  - {type: save, path: vortices.png}
