"""Replaying logs, and assembling them from other recordings."""
