"""The offline page. Python decides what it says, and its scripts only filter and draw."""
