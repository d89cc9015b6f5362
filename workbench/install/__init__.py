"""Setting a device up, and checking it."""
