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
command: "lmdbench run consolidate --suite dispatch-v1"
suite: "dispatch-v1"
score: 1600.4575518657696
decisions_sha256: "91ba937931ba5d708a9accecc028c7e17d2ac203e941774d55c91017099a6f47"
