"""The technician's work: calibrating the sensors, and building and checking a site."""
