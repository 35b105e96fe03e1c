"""Backups: a folder that any later version can restore, on either database and any storage."""
