"""The foot's motion, from its IMU."""
