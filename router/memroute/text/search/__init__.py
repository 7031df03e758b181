"""Queries as terms, and how well an entry answers one."""
