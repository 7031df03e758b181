"""Backups of the memory that git doesn't hold."""
