# One picture with a Julia set cut out of it, floating above another. Give it your own two:
#   gridloom run configs/art-photos.yaml paper.path=wall.jpg photo.path=sunset.jpg --out outputs/mine
version: 3
size: [3840, 2160]
stages:
  - {type: julia, c: -0.123+0.745i, span: 3.7, rotate: -20}
  - {type: mask, select: outside}
  - {type: shadow, radius: 64, offset: [48, 32]}
  - {type: load, name: paper, path: pictures/marble.jpg}
  - {type: load, name: photo, path: pictures/sky.jpg}
  - {type: composite, mask: mask, shadow: shadow, front: paper, back: photo}
  - {type: save, path: art.png}
