"""Reading signs, offline."""
