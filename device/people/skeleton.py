"""The 15 joints of a person, and the names of what they can be seen to do.

A skeleton is 15 x 3, in metres with z up. A joint that was not seen is NaN.
"""

from typing import Literal, get_args

Action = Literal[
    "standing",
    "sitting",
    "walking",
    "running",
    "sitting_down",
    "standing_up",
    "bending",
    "waving",
    "pointing",
    "offering_hand",
    "nodding",
    "shaking_head",
    "falling",
    "other",
]
ACTIONS: tuple[Action, ...] = get_args(Action)
OF_THE_HEAD = ("nodding", "shaking_head")

JOINTS = 15
HEAD, NECK, TORSO = 0, 1, 2
# Left, then right.
SHOULDERS, ELBOWS, HANDS = [3, 6], [4, 7], [5, 8]
HIPS, KNEES, FEET = [9, 12], [10, 13], [11, 14]
TRUNK = [*SHOULDERS, *HIPS]  # without these there is no skeleton
MIRRORED = [0, 1, 2, 6, 7, 8, 3, 4, 5, 12, 13, 14, 9, 10, 11]
