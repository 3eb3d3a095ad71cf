# Edit the lines from `authors` to `command` freely, then run `lmdbench leaderboard`.
format: 1
kind: "entry"
name: "tabu"
authors: "The lmdbench contributors"
description: "Tabu search on distance and soft time windows, at every event."
paper:
commit: "2af1ee473405c2a9284b891ffd449ec04bb30e06"
install: "pip install ."
weights:
command: "lmdbench run tabu --suite courier-v1"
suite: "courier-v1"
score: 595.3248063546679
decisions_sha256: "0084dcf086cca73090a1f119d499a23debc19ece8504416d242a04a51510400c"
