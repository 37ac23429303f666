# A night's search of Life's soups, with other soups each day. `gridloom report` then draws what it has found.
# On a GPU: gridloom run configs/census.yaml random.replicas=1e10
version: 3
seed: date
stages:
  - {type: random, size: 16, replicas: 100_000}
  - {type: census, path: census.csv}
