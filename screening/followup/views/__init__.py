"""The pages of the coordinator's desk, and the photographer's list for today."""
