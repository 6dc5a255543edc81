# A ladder of made-up classification tasks, each two dimensions above the last. To rank the models
# of scores.csv on it:
#
#   ibc run inputs/generality/tasks.yaml -o ladder.h5
#   ibc generality inputs/generality/scores.csv --difficulty ladder.h5 -o ladder.h5
#   ibc report ladder.h5 -o ladder.html
#
# For tasks of your own, give `data: FILE` in place of the parameters.
defaults: {rows: 50000, radius: 20, margin: 2, classes: 10, error: 0.01}
tasks:
  - {name: rung-04, dimension: 4}
  - {name: rung-06, dimension: 6}
  - {name: rung-08, dimension: 8}
  - {name: rung-10, dimension: 10}
  - {name: rung-12, dimension: 12}
  - {name: rung-14, dimension: 14}
  - {name: rung-16, dimension: 16}
  - {name: rung-18, dimension: 18}
  - {name: rung-20, dimension: 20}
  - {name: rung-22, dimension: 22}
  - {name: rung-24, dimension: 24}
  - {name: rung-26, dimension: 26}
