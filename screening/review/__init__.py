"""Grading: queues, claims, grades, arbitration, and the autonomy the machine earns."""
