"""Pages for signing in and for managing users, sites and tokens."""
