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
command: "lmdbench run rollout --suite dispatch-small-v1"
suite: "dispatch-small-v1"
score: 57.41329574453137
decisions_sha256: "70e853aa41d98885a63f33a0a669fdadbcee1011e66e23cd072e80905c9f8d16"
