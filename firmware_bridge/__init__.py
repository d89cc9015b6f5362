"""The hardware edge: the readings that sensors give, and the drivers."""
