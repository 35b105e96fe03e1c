"""Pixels in, a frozen result out. Nothing here imports Django."""
