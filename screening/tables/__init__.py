"""CSV and XLSX files: read as people save them, written so that text stays text."""
