"""Learning a site's rooms from labelled video."""
