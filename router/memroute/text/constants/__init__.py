"""Constants: what a sentence says that one is, what code sets it to, and whether those agree."""
