"""The admin's home and the guided set-up of a new programme."""
