"""What git does to a store: its attributes, and the merges in its history."""
