"""Test a solver: a regression gate for pytest, and a conformance check."""
