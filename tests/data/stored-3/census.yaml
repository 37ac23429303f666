version: 3
stages: [{type: random, size: 16, replicas: 40}, {type: census, path: census.csv}]
