# A comment.
size: 9 # Another.
stages:
  - &first {type: julia, c: &c 0.3, "span": 3,
      rotate: *c}
  - type: calc
    params:
      k: 1
    value: |
      x + k
  - {<<: *first, name: again}
sweep: {seed: [1, 2], cases: [{julia.span: 1}, {julia.span: 2, size: 3}]}
