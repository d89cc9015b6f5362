"""What a building's owner already has: models, pose lists, scans and floor plans."""
