"""What memroute is tested in: an installed script, the plugin, the real client, a mock model."""
