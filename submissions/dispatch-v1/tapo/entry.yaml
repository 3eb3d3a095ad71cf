# Edit the lines from `authors` to `command` freely, then run `lmdbench leaderboard`.
format: 1
kind: "entry"
name: "tapo"
authors: "The lmdbench contributors"
description: "A learned policy for when to send the pool, after Tang, Zhou, Wang and Zhang (2025)."
paper:
commit: "8fbc3e06efcc5362aec6efb536e256a629c8164a"
install: "pip install \".[torch]\""
weights: "sha256:4dc739286c1cc1322085253f2d1682461dfbc2a450bf93ee3a76b4dbfe140ba3"
command: "lmdbench run tapo --suite dispatch-v1"
suite: "dispatch-v1"
score: 2930.7208920665953
decisions_sha256: "bf94eb221f13789571f710d851397a375f80a88f81eacd7c6054596e7205b831"
