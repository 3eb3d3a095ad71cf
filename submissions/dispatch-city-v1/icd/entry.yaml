# Edit the lines between `name` and `suite` freely, then run `lmdbench verify`.
format: 1
kind: "entry"
name: "icd"
authors: "The lmdbench contributors"
description: "Sends the orders that leave now in most sampled futures, each solved in hindsight. After Lan, van Doorn, Wouda, Rijal and Bhulai (2024)."
paper:
commit: "9eb441ca8339f3ba27957b6cf91a2d89c5f3245b"
install: "pip install ."
weights:
command: "lmdbench run icd --suite dispatch-city-v1"
suite: "dispatch-city-v1"
score: 1436.3263255707466
decisions_sha256: "7b3135e53fd7eea7585e61339e5585d2e08d8dcca20258596a0039f3de1e3951"
