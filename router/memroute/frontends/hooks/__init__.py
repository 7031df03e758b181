"""The front end for an agent host's hooks: fast, bounded, and never in the way."""
