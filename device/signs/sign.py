"""What was read, and checking it against the site's names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from device.site.model import Place, name_key

LONGEST_TEXT = 160
LOOK_ALIKE = str.maketrans("oil", "011")


@dataclass(frozen=True, slots=True)
class Sign:
    text: str
    is_place: bool  # `text` is then the name as the site has it
    heading_rad: float  # from the camera, in the `odom` frame
    distance_m: float | None = None


class Names:
    """Only characters that look alike are put right. A near miss is another room, so it is read as it stands."""

    def __init__(self, places: Iterable[Place]) -> None:
        self._owners = defaultdict[str, set[str]](set)
        for place in places:
            for name in (place.name, *place.aliases):
                self._owners[_shape(name)].add(place.name)
        self._owners.pop("", None)

    def checked(self, lines: Sequence[str]) -> tuple[str, bool]:
        """The words to speak for one sign, and whether they are a place. The rest of a sign may say "closed"."""
        if len(owners := self._owners.get(_shape(" ".join(lines)), set())) == 1:
            return min(owners), True
        return ", ".join(filter(None, map(_speakable, lines)))[:LONGEST_TEXT], False


def _shape(text: str) -> str:
    """A letter that stands alone is left, since ward L is not ward 1. So is the mark in room 2.14."""
    pieces = re.findall(r"\d[.-]\d|\w", name_key(text)), re.findall(r"\b[oil]\b", name_key(text))
    return "".join(pieces[0]).translate(LOOK_ALIKE) + "".join(pieces[1])


def _speakable(line: str) -> str:
    """Capitals would be spelt out, and arrows are read too unreliably to steer by."""
    line = re.sub(r"(?<=[^\W\d]{1})0+(?=[^\W\d])", lambda zeros: "O" * len(zeros[0]), line)
    words = re.sub(r"[^\w'&:./-]", " ", line).split()
    shortest = 3 if any(len(word) > 3 and word.isupper() for word in words) else 4  # "WET FLOOR", but "ICU"
    words = [one.lower() if len(one) >= shortest and one.isalpha() else one for one in words if re.search(r"\w", one)]
    return " ".join(words).strip(".:")
