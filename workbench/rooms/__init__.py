"""Naming the rooms of a recorded walk, and scoring such names."""
