"""Keeping the register: statuses, due dates, import and export, duplicates and merging."""
