"""Looking after a programme: status, backups, integrity, erasure and the models in service."""
