"""Hearing: what the wearer said while the button was held, as a command."""
