"""A day's photographs at once: staged, shown for confirmation, then filed."""
