# One task of each kind, from made-up parameters. It needs no data:
#
#   ibc run inputs/kinds.yaml

tasks:
  - name: pictures # classification is the default kind
    rows: 50000
    dimension: 20
    radius: 30
    margin: 2
    classes: 10
    models: {small: 0.15, large: 0.03} # test errors; each gives that model's inductive bias

  - name: letters
    kind: few-shot
    rows: 1e12 # training tasks, not pictures
    dimension: 16 # of the whole set
    group-dimension: 10 # within one group
    radius: 30
    margin: 4
    ways: 5
    sweep: {shots: [1, 5]} # one result for each value

  - name: pendulum
    kind: control # margin and error are 0.001 unless given
    rows: 20000
    dimension: 3
    outputs: 1

  - name: regression
    kind: general
    rows: 5000
    dimension: 8
    radius: 4
    margin: 0.1 # the finest detail that matters
    outputs: 2
    bound: 10 # the largest norm of a target
    error: 0.5 # in the targets' units
