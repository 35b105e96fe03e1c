"""One module for each resource: its fields, its filters and its views."""
