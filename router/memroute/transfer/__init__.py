"""Memory on its way in or out: backups, sync, import and export."""
