"""`init`, `uninstall` and `doctor`: installing memroute into agent clients, and checking that."""
