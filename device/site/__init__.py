"""A mapped building, and the folder that stores it."""
