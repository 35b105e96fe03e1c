"""Users, roles, sites and who may open which route."""
