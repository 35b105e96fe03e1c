"""The register of people, and their visits to the camera."""
