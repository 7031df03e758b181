"""The rules that find credentials. `text/credentials.py` loads them when a text calls for it."""
