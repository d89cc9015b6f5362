"""Camera fixes: the regressor proposes, geometry confirms, depth verifies."""
