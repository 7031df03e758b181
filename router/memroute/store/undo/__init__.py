"""The private journal of acknowledged changes, and taking one of them back."""
