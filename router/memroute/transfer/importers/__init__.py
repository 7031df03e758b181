"""Import of other tools' memory, and of memroute's own export. Start at `plan.import_path`."""
