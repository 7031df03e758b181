"""Which category and topics a text belongs to."""
