# Edit the lines from `authors` to `command` freely, then run `lmdbench leaderboard`.
format: 1
kind: "entry"
name: "consolidate"
authors: "The lmdbench contributors"
description: "Sends the trips that pay, and holds the other orders."
paper:
commit: "2ca356e3877b1592311beba7f8241b93ee0ce6d5"
install: "pip install ."
weights:
command: "lmdbench run consolidate --suite dispatch-large-v1"
suite: "dispatch-large-v1"
score: 12085.779535323105
decisions_sha256: "d7ddb8f90c47309c2ab005040b1c18df1ea8d1b215d695b3bf4979ba4c1c0a03"
