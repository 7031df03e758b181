"""The command line: read input, call `Memory`, print. It holds no rules of its own."""
