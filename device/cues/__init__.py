"""Everything that the device can say or vibrate."""
