"""Leading a technician through the calibration of one device."""
