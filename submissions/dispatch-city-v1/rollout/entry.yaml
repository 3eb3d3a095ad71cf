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
command: "lmdbench run rollout --suite dispatch-city-v1"
suite: "dispatch-city-v1"
score: 1507.7194111574818
decisions_sha256: "455b00356381975fa2b6eb5c2b341a6e99a588a8527ac9ffb5efcfda5e55b27d"
