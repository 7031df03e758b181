"""Choosing and rendering MEMORY.md."""
