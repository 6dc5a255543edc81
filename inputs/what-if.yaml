# New questions about an earlier measurement, with no data and no search. It reads the results of
# measured.yaml, so run that first:
#
#   cp inputs/what-if.yaml .
#   ibc run what-if.yaml

defaults: {from: measured.h5, from-task: sphere}

tasks:
  - {name: stricter, error: 0.001}
  - {name: conventions, sweep: {convention: [paper, equation, script]}}
  - {name: more data, sweep: {rows: "1e3:1e9:x100"}} # a given value replaces the measured one
