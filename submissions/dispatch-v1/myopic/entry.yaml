# Edit the lines from `authors` to `command` freely, then run `lmdbench leaderboard`.
format: 1
kind: "entry"
name: "myopic"
authors: "The lmdbench contributors"
description: "Routes the pool at every epoch. A baseline of Tang, Zhou, Wang and Zhang (2025)."
paper:
commit: "d3d3dbcce3f1f3b75b284d6b136e6e75bd7bcd6b"
install: "pip install ."
weights:
command: "lmdbench run myopic --suite dispatch-v1"
suite: "dispatch-v1"
score: 3585.396135507239
decisions_sha256: "1ffc2a9aa776e1fd66350506cbbf87820f5a6e9e9b26a1b1ec3df1571e3d13fd"
