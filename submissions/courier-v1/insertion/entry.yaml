# Edit the lines from `authors` to `command` freely, then run `lmdbench leaderboard`.
format: 1
kind: "entry"
name: "insertion"
authors: "The lmdbench contributors"
description: "Keeps its plan, and inserts requests where they cost least."
paper:
commit: "0c4274286d41fe6f7c2532907511e5a8702195f4"
install: "pip install ."
weights:
command: "lmdbench run insertion --suite courier-v1"
suite: "courier-v1"
score: 560.7231761452592
decisions_sha256: "a1ba47ce2e80b936f6ebe80e6c9e701b006c271f7d58f25bc134941c00e665a7"
