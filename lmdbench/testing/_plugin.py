"""The pytest plugin. It loads in every pytest run, so it imports nothing heavy."""
