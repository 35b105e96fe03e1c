"""From an arriving file to a stored analysis: upload, jobs and the photographer's pages."""
