"""The running service: its web server, worker and sweeper, their supervisor and their health."""
