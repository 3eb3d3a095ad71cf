# Edit the lines from `authors` to `command` freely, then run `lmdbench leaderboard`.
format: 1
kind: "entry"
name: "tapo"
authors: "The lmdbench contributors"
description: "A learned policy for when to send the pool, after Tang, Zhou, Wang and Zhang (2025)."
paper:
commit: "8fbc3e06efcc5362aec6efb536e256a629c8164a"
install: "pip install \".[torch]\""
weights: "sha256:4dc739286c1cc1322085253f2d1682461dfbc2a450bf93ee3a76b4dbfe140ba3"
command: "lmdbench run tapo --suite dispatch-large-v1"
suite: "dispatch-large-v1"
score: 15821.520999217222
decisions_sha256: "0f9acbad45026a9c33fd9d9306691fb02f0719af733f06f32dd565a466c8bd1e"
