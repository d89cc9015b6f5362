"""The parts on the I2C bus: body IMU, vibration motors and battery gauge."""
