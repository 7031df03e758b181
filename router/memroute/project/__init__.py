"""Where memroute is running: the repository, its stores, their config files and the code."""
