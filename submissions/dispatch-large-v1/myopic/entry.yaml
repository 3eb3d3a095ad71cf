# Edit the lines from `authors` to `command` freely, then run `lmdbench leaderboard`.
format: 1
kind: "entry"
name: "myopic"
authors: "The lmdbench contributors"
description: "Routes the pool at every epoch. A baseline of Tang, Zhou, Wang and Zhang (2025)."
paper:
commit: "2af1ee473405c2a9284b891ffd449ec04bb30e06"
install: "pip install ."
weights:
command: "lmdbench run myopic --suite dispatch-large-v1"
suite: "dispatch-large-v1"
score: 20936.741003768573
decisions_sha256: "d130dcb68468b93c3f016a3fc4be9d1a373286216d2d8757d4f7b9f445860a96"
