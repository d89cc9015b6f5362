"""Whether a site is good enough to guide by, and what to redo."""
