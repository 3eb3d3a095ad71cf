"""Days and runs, written for other programs."""
