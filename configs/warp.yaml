# A domain warp: noise is read at places that other noise has moved, as in marbled paper.
version: 3
size: [3840, 2160]
antialias: 2
seed: 4
stages:
  - type: calc
    name: ink
    value: |
      place = 0.7*pixel
      for warp = 1 to 3
        push = 0; detail = 1
        for octave = 1 to 4
          push = push + (noise(detail*place, warp) + i*noise(detail*place, -warp))/detail^1.5
          detail = 2*detail
        endfor
        place = place + 0.5*push
      endfor
      im(place) + 0.3*re(place)
  - {type: colorize, period: 1.6, mix: oklab,
     palette: ["#0a1430", "#14507a", "#3aa6a8", "#f6efd9", "#e9b04b", "#b5482f", "#f6efd9", "#1d3557"]}
  - {type: calc, name: ridges, inputs: {ink: ink}, value: sin(70*ink)/70}
  - {type: light, in: colorize, height: ridges, depth: 500, specular: 0.3}
  - {type: save, path: warp.png}
