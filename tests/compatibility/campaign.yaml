defaults: {error: 0.01}
tasks:
  - {name: measured, data: data-v1.h5, models: {small: 0.2, large: 0.02}}
  - {name: given, rows: 1000, dimension: 4, radius: 1, margin: 0.1, classes: 3}
  - {name: pole, kind: control, rows: 100, dimension: 2, outputs: 1, sweep: {observations: "1:2"}}
  - {name: both, combine: [measured, given]}
