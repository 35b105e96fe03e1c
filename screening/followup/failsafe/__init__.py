"""The lists that keep anyone from being lost, and the check that none is."""
