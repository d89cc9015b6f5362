"""Saying what is near, from the site and the live sensors."""
