"""A passer-by's directions, turned into a route through the site."""
