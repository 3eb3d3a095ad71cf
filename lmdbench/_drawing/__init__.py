"""Pictures of a day. Each track has a module with `figure` for `plot` and `scene` for the site."""
