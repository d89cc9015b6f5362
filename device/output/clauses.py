"""Speech is rendered and played a clause at a time, so that a long answer can be put together from stored parts."""

import re


def clauses(text: str) -> list[str]:
    """Each keeps its closing mark, which gives it its tune."""
    return [clause for clause in re.split(r"(?<=[,.:;?!])\s+", text.strip()) if clause]
