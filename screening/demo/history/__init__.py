"""Years of a fictional programme, written straight to the tables."""
