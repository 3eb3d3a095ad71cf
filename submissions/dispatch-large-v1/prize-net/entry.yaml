# Edit the lines between `name` and `suite` freely, then run `lmdbench verify`.
format: 1
kind: "entry"
name: "prize-net"
authors: "The lmdbench contributors"
description: "Chooses trips by a network that learnt what holding costs."
paper:
commit: "381ed6d34ec9fb555e4c2e8f1b4a99d66dcca576"
install: "pip install ."
weights: "sha256:67e67a64393e6ef18aeb1b53be8161f059d38667c372378bf40f4ae1cd8242e3"
command: "lmdbench run prize-net --suite dispatch-large-v1"
suite: "dispatch-large-v1"
score: 12283.864930119957
decisions_sha256: "7a918240e3bc8aa249507681c80e035fd142938cfa6d183ea1112b8fc950f640"
