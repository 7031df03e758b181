"""The disposable SQLite cache of what the files say."""
