"""The camera's smooth motion, from the foot, the body IMU and depth."""
