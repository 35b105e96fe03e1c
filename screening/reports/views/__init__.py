"""The statistics pages, the test sets and the audit log."""
