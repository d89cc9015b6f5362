"""Stand-ins for the hardware, at the level of bytes and registers, under the real drivers."""
