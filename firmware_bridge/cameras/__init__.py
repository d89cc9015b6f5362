"""Drivers for depth cameras and plain ones."""
