"""The agent clients: where each keeps its files, and how it talks to a hook."""
