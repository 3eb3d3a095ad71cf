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
command: "lmdbench run rollout --suite dispatch-large-v1"
suite: "dispatch-large-v1"
score: 12188.572279488559
decisions_sha256: "7f4f43cea5ccb4c7f639da204c0975c27e40fe0311a6bfbc6d61555e1be2eead"
