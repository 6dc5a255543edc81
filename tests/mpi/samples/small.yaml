defaults: {no-evidence: true}
tasks:
  - {name: measured, data: in-other.h5, models: {small: 0.2}}
  - {name: swept, data: in-points.h5, sweep: {k: [3, 4]}}
  - {name: given, rows: 1000, dimension: 4, radius: 1, margin: 0.1, classes: 3}
  - {name: both, combine: [measured, given]}
