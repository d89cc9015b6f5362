"""Routes, and what to tell the wearer along them."""
