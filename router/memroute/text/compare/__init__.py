"""Whether one text repeats, contradicts or completes another."""
