"""A fictional programme, for trying Sightline out and for timing it."""
