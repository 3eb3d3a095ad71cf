# Edit the lines from `authors` to `command` freely, then run `lmdbench leaderboard`.
format: 1
kind: "entry"
name: "ubp"
authors: "The lmdbench contributors"
description: "Waits until the pool is urgent or large. A baseline of Tang, Zhou, Wang and Zhang (2025)."
paper:
commit: "2af1ee473405c2a9284b891ffd449ec04bb30e06"
install: "pip install ."
weights:
command: "lmdbench run ubp --suite dispatch-v1"
suite: "dispatch-v1"
score: 3232.9601819853588
decisions_sha256: "b7927623b3d599f74ba0136f35dd0fb9a0029e60558fe6cce27ee4579c0c09cf"
