# Edit the lines between `name` and `suite` freely, then run `lmdbench verify`.
format: 1
kind: "entry"
name: "consolidate"
authors: "The lmdbench contributors"
description: "Sends the trips that pay, and holds the other orders."
paper:
commit: "27dd676a5c2beb16125090bd96e22127b54ecf7b"
install: "pip install ."
weights:
command: "lmdbench run consolidate --suite dispatch-large-v1"
suite: "dispatch-large-v1"
score: 12190.925601223465
decisions_sha256: "1fee42099d451ed30cd1f1b85d4a995be878790a20cd7395b146c8ce3a727a3a"
