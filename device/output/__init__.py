"""Turning cues into sound."""
