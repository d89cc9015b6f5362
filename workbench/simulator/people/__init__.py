"""Other people in a simulated building."""
