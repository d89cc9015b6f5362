"""The technician's work: building a site."""
