"""Users' logs and public data sets, turned into days."""
