# Edit the lines between `name` and `suite` freely, then run `lmdbench verify`.
format: 1
kind: "entry"
name: "consolidate"
authors: "The lmdbench contributors"
description: "Sends the trips that pay, and holds the other orders."
paper:
commit: "27dd676a5c2beb16125090bd96e22127b54ecf7b"
install: "pip install ."
weights:
command: "lmdbench run consolidate --suite dispatch-city-v1"
suite: "dispatch-city-v1"
score: 1510.0956027427685
decisions_sha256: "ce380b8f57dcd7c478c2f428289c200e4993e69f05ba2118510943543846453b"
