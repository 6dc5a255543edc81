# Difficulty against the number of rows, with error bars, for several data sets. Paths are relative
# to this file, so copy it beside your data, or try it on generated points:
#
#   cp inputs/curves.yaml .
#   ibc generate sphere --rows 4000 --dimension 5 -o sphere.h5
#   ibc generate cube --rows 4000 --dimension 8 -o cube.h5
#   ibc run curves.yaml -o curves.h5
#   ibc report curves.h5 -o curves.html

defaults: {replicates: 8}

tasks:
  - name: curve
    sweep:
      data: [sphere.h5, cube.h5]
      sample: "125:2000:x2"
