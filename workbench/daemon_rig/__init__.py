"""The real daemon, with all its processes, on virtual hardware that a simulated walker wears in real time."""
