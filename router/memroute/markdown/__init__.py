"""Bytes to entries and back. It does no I/O: store/ reads and writes the files."""
