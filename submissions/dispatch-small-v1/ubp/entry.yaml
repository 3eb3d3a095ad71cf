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
command: "lmdbench run ubp --suite dispatch-small-v1"
suite: "dispatch-small-v1"
score: 63.127489390455814
decisions_sha256: "8a7b48d06cfee5525639f0e5a1e3b43883d56593656aa188f306f547b72dd3de"
