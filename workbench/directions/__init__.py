"""Routes through simulated buildings, and directions for them, to measure how well directions are followed."""
