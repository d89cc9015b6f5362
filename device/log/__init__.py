"""Recordings of a walk, as MCAP."""
