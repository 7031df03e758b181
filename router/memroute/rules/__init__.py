"""Decisions about entries: their status, which copy wins, what a save does. It does no I/O."""
