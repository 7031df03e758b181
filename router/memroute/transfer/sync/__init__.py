"""Sync of the global store, private memory included, with a git remote. Start at `exchange`."""
