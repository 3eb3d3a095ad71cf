# Edit the lines from `authors` to `command` freely, then run `lmdbench leaderboard`.
format: 1
kind: "entry"
name: "consolidate"
authors: "The lmdbench contributors"
description: "Sends the trips that pay, and holds the other orders."
paper:
commit: "2ca356e3877b1592311beba7f8241b93ee0ce6d5"
install: "pip install ."
weights:
command: "lmdbench run consolidate --suite dispatch-small-v1"
suite: "dispatch-small-v1"
score: 58.20560182787436
decisions_sha256: "ed6ce99f03cc96ec61770850580660b5191a841b48ae338d75c017be16c1fe0c"
