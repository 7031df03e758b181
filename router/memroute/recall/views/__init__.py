"""Memory drawn for people: Mermaid, and one HTML page."""
