# Tasks measured from data. Paths are relative to this file, so copy it beside your data, or try it
# on generated points:
#
#   cp inputs/measured.yaml .
#   ibc generate sphere --rows 2000 --dimension 5 -o sphere.h5
#   ibc generate cube --rows 2000 --dimension 8 -o cube.h5
#   ibc run measured.yaml -o measured.h5

defaults: {error: 0.05} # for every task that does not give its own

tasks:
  - data: sphere.h5 # named after its file
    models: {baseline: 0.2, tuned: 0.04} # made-up test errors

  - {name: cube, data: cube.h5, error: 0.01}

  # k and error need no new search: these nine results share the search of the first task.
  - name: sphere by k
    data: sphere.h5
    sweep: {k: [5, 10, 20], error: "0.001:0.1:x10"}

  # Noise changes the points, so each level is searched.
  - name: noisy sphere
    data: sphere.h5
    sweep: {noise: [0.01, 0.05]}

  # Bounds on solving both at once.
  - {name: both, combine: [sphere, cube]}
