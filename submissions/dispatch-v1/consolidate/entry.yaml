# Edit the lines from `authors` to `command` freely, then run `lmdbench leaderboard`.
format: 1
kind: "entry"
name: "consolidate"
authors: "The lmdbench contributors"
description: "Sends the trips that pay, and holds the other orders."
paper:
commit: "8fbc3e06efcc5362aec6efb536e256a629c8164a"
install: "pip install ."
weights:
command: "lmdbench run consolidate --suite dispatch-v1"
suite: "dispatch-v1"
score: 1602.8180145431027
decisions_sha256: "1c14cbbe2d4f768ac4d976cd775e1f863673067fd74573118a61c4bc5ea49e11"
