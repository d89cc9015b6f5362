"""Building what a site looks like, and training its regressor."""
