"""The ways in: each reads its input, calls `Memory`, and answers."""
