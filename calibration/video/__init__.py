"""Poses and depth from colour frames alone."""
