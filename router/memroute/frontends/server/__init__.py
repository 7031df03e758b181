"""The MCP front end: read arguments, call `Memory`, answer with a bounded object."""
