version: 3
size: [12, 9]
stages:
  - {type: scatter, start: z = random() + random()*i, step: z = 0.9i*z, orbits: 8, outputs: {a: abs(z)}}
  - {type: save, in: scatter.a, path: a.npy}
