"""The reference solvers. They use only the public API, and register by entry point."""
