"""Generated rooms, and training, scoring and drawing the object detector."""
