"""Dates short enough for a table's column."""

DATE_FORMAT = "j b Y"
DATETIME_FORMAT = "j b Y, H:i"
