"""The clinical rules, as pure functions: what was seen, then the grade, then the outcome."""
