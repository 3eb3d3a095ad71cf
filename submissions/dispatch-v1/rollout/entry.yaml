# Edit the lines between `name` and `suite` freely, then run `lmdbench verify`.
format: 1
kind: "entry"
name: "rollout"
authors: "The lmdbench contributors"
description: "Tries alternatives to consolidate or steady on sampled futures. A courier does so only while at most 32 requests are open, and otherwise follows steady."
paper:
commit: "381ed6d34ec9fb555e4c2e8f1b4a99d66dcca576"
install: "pip install ."
weights:
command: "lmdbench run rollout --suite dispatch-v1"
suite: "dispatch-v1"
score: 1597.61033336043
decisions_sha256: "bcdd1bc204a16c6eb0b6f8bb3f5d4cde95f88089c4ab0e80d40b39fa578a6fc2"
