"""Finding the poses of survey walks from their colour, depth and inertial readings."""
