"""Photographs: their originals, derivatives, cameras and holds."""
