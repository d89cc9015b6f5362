"""The hardware edge: the readings that sensors give."""
