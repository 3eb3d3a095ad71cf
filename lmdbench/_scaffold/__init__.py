"""A first solver and its regression test, written into the user's folder."""
