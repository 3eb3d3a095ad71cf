# Edit the lines from `authors` to `command` freely, then run `lmdbench leaderboard`.
format: 1
kind: "entry"
name: "steady"
authors: "The lmdbench contributors"
description: "Simulated annealing on the ranked cost, stability included."
paper:
commit: "2ca356e3877b1592311beba7f8241b93ee0ce6d5"
install: "pip install ."
weights:
command: "lmdbench run steady --suite courier-v1"
suite: "courier-v1"
score: 469.53889456062933
decisions_sha256: "432807aab1d42ce6f5163836c59adfa45928411237e62eb4447f9f92a2093ac1"
