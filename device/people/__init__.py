"""People near the wearer: where they are, where they are going and what they are doing. Nobody is identified."""
