# Edit the lines from `authors` to `command` freely, then run `lmdbench leaderboard`.
format: 1
kind: "entry"
name: "ubp"
authors: "The lmdbench contributors"
description: "Waits until the pool is urgent or large. A baseline of Tang, Zhou, Wang and Zhang (2025)."
paper:
commit: "0c4274286d41fe6f7c2532907511e5a8702195f4"
install: "pip install ."
weights:
command: "lmdbench run ubp --suite dispatch-large-v1"
suite: "dispatch-large-v1"
score: 16039.664456550792
decisions_sha256: "721211faf9a2c5ff36f36e0b4dffba674a0002f72356373ddc1142f3aba1d4d8"
