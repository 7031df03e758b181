"""One file for each job that changes memory or reports on it."""
