"""The frozen suites, their manifest, their bounds and the reference results: data only."""
