"""What the wearer is about to meet, from depth."""
