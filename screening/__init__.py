"""The Django project that runs the programme."""
