"""What both tracks stand on: errors, files, geometry and random streams."""
