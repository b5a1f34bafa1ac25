"""Statistics on plain numbers. Nothing here reads a store."""
