"""One frame's search for the places that it fits."""

import math

import numpy as np

from device.geometry import Array, Transform, invert, separation
from device.locate.atlas import Atlas
from device.locate.confirm import confirm
from device.locate.matching import Matches
from device.locate.messages import Fix, Guess
from device.locate.query import Query, agreeing

SAME_PLACE_M, SAME_PLACE_RAD = 0.3, math.radians(10)
GUIDING_KEYFRAMES, QUICK_KEYFRAMES, THOROUGH_KEYFRAMES = 3, 4, 8
SHORTLIST = 5  # keyframes considered for each that is tried
REDUNDANCY = 0.4  # how far a keyframe is marked down once its neighbour has been tried
CLOSER_LOOKS = 3
CONVINCING = 20.0  # evidence that only a true look-alike could rival
EXPLAINED_OVERLAP = 0.2
LOOK_ALIKE_SCORE = 0.6  # of the regressor's best


class Search:
    def __init__(self, query: Query, atlas: Atlas) -> None:
        self.query, self._atlas = query, atlas
        self.found: list[Fix] = []  # distinct places, the best first

    @property
    def evidence(self) -> float:
        return self.found[0].evidence if self.found else 0.0

    def near(self, guess: Guess) -> None:
        """Look around a pose. The window is wider than the guess asks, so that the image can contradict it."""
        keyframes = self._atlas.seen_from(guess.site_from_camera, self.query.view.optics, GUIDING_KEYFRAMES)
        if not keyframes:
            return
        self._follow(self.query.match_anywhere(self._atlas.landmarks_of(keyframes[0])))
        if not any(_convinces_of(fix, guess.site_from_camera) for fix in self.found):
            reach_m, reach_rad = 0.2 + 2.5 * guess.sigma_m, 0.05 + 2.5 * guess.sigma_rad
            landmarks = self._atlas.landmarks(keyframes)
            self._follow(self.query.match_near(landmarks, invert(guess.site_from_camera), reach_m, reach_rad))

    def among(self, scores: Array, most: int) -> None:
        """Try the keyframes that the regressor scores best. A fix does not end the search: it may have a twin."""
        listed = np.argsort(-scores, kind="stable")[: SHORTLIST * most]
        merits, explaining = scores[listed].clip(0), None
        for _ in range(most):
            if self.evidence > CONVINCING and explaining is not self.found[0]:
                explaining = self.found[0]
                overlaps = self._atlas.overlaps(explaining.site_from_camera, self.query.view.optics)[listed]
                merits[(overlaps > EXPLAINED_OVERLAP) | (scores[listed] < LOOK_ALIKE_SCORE * scores.max())] = 0
            if not merits.any():
                break
            keyframe = int(listed[merits.argmax()])
            merits *= (listed != keyframe) * (1 - REDUNDANCY * self._atlas.sameness(keyframe, listed))
            self._follow(self.query.match_anywhere(self._atlas.landmarks_of(keyframe)))

    def look_closer(self) -> None:
        """Test the leading places again with more keyframes, unless one is convincing already."""
        if self.evidence < CONVINCING:
            for fix in [fix for fix in self.found[:CLOSER_LOOKS] if fix.evidence > self.evidence / 4]:
                self._add(confirm(self.query, self._atlas, invert(fix.site_from_camera), THOROUGH_KEYFRAMES))

    def _follow(self, matches: Matches) -> None:
        if self.evidence > CONVINCING:
            matches = matches[~agreeing(matches, invert(self.found[0].site_from_camera))]
        rough = self.query.rough_pose(matches)
        if rough is None:
            return
        if any(_convinces_of(fix, invert(rough)) for fix in self.found):
            return
        self._add(confirm(self.query, self._atlas, rough, QUICK_KEYFRAMES))

    def _add(self, new: Fix | None) -> None:
        if new is None:
            return
        twins = [same_place(new.site_from_camera, fix.site_from_camera) for fix in self.found]
        if all(new.evidence > fix.evidence for fix, twin in zip(self.found, twins, strict=True) if twin):
            others = [fix for fix, twin in zip(self.found, twins, strict=True) if not twin]
            self.found = sorted([*others, new], key=lambda fix: -fix.evidence)


def _convinces_of(fix: Fix, site_from_camera: Transform) -> bool:
    return fix.evidence > CONVINCING and same_place(site_from_camera, fix.site_from_camera)


def same_place(site_from_one: Transform, site_from_other: Transform) -> bool:
    metres, radians = separation(site_from_one, site_from_other)
    return metres < SAME_PLACE_M and radians < SAME_PLACE_RAD
