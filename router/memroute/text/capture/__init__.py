"""What is worth keeping of a session, though nobody asked to save it."""
