"""Finding entries by their words or their meaning."""
