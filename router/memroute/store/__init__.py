"""The stores on disk: durable writes, locks, the index, and the workspace of one call."""
