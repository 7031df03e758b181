"""Reading memory: search, unasked recall, the graph, the brief and the views."""
