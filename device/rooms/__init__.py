"""Which room the wearer is in: from the pose where that is sure, and else from images."""
