"""Models in service: install one, run it in shadow, compare it, and switch."""
