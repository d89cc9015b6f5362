"""What runs on the wearer: the engine's stages, and the site and log formats."""
