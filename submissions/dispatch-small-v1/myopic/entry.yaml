# Edit the lines from `authors` to `command` freely, then run `lmdbench leaderboard`.
format: 1
kind: "entry"
name: "myopic"
authors: "The lmdbench contributors"
description: "Routes the pool at every epoch. A baseline of Tang, Zhou, Wang and Zhang (2025)."
paper:
commit: "2af1ee473405c2a9284b891ffd449ec04bb30e06"
install: "pip install ."
weights:
command: "lmdbench run myopic --suite dispatch-small-v1"
suite: "dispatch-small-v1"
score: 79.02915041925365
decisions_sha256: "409725c3acb9acca92c69f56c0ca4bf7ba657456791230e401397ad467a303b0"
