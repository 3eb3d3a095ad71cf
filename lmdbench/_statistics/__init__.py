"""Paired comparisons, results tables and the regression gate."""
