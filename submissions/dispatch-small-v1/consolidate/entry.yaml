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
command: "lmdbench run consolidate --suite dispatch-small-v1"
suite: "dispatch-small-v1"
score: 58.56073075848426
decisions_sha256: "502c6c6470432a2a3858c05ff9d5c2c15740c996d6021bf1b6f230af6a593902"
