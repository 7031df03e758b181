"""The Markdown format: bytes to entries and back. store/ reads and writes the files."""
