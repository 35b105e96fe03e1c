"""Running the service: supervision, health, backup, integrity, retention and models."""
