"""What the wearer asks for, by button or voice, and what the device says of itself."""
