"""What words say: stems, credentials, categories, likeness and relations. It does no I/O."""
