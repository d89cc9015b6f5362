"""Speed, beside public peers in the same run."""
