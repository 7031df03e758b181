"""Checking entries against the code: for the brief, the hooks, every result and `audit`."""
