"""Builds the engines' weights from labelled folders. Only this package imports torch."""
