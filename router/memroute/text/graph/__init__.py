"""The entities and relations that texts state."""
