"""Survey mode: recording a walk that a site is built from, and naming places on the way."""
