"""One frame's search for the places that it fits."""

import math

import numpy as np

from device.geometry import Array, Transform, invert, rigid, separation
from device.locate.atlas import Atlas
from device.locate.confirm import Finding, confirm
from device.locate.matching import Matches
from device.locate.messages import Fix, Guess
from device.locate.query import Query, agreeing

SAME_PLACE_M, SAME_PLACE_RAD = 0.3, math.radians(10)
GUIDING_KEYFRAMES, QUICK_KEYFRAMES, THOROUGH_KEYFRAMES = 3, 4, 8
SHORTLIST = 5  # keyframes considered for each that is tried
REDUNDANCY = 0.4  # how far a keyframe is marked down once its neighbour has been tried
CLOSER_LOOKS, TRIES_OF_A_PLACE = 3, 2
STOREY_M, STOREY_RAD = 0.05, 0.01  # how exactly one floor repeats another
CONVINCING = 20.0  # evidence that only a true look-alike could rival
EXPLAINED_OVERLAP = 0.2
LOOK_ALIKE_SCORE = 0.6  # of the best keyframe's


class Search:
    def __init__(self, query: Query, atlas: Atlas) -> None:
        self.query, self._atlas = query, atlas
        self.findings: list[Finding] = []  # distinct places, the best first
        self._keyframes: list[int] = []  # that have been tried
        self._roughs: list[Transform] = []

    @property
    def found(self) -> list[Fix]:
        return [finding.fix for finding in self.findings]

    @property
    def evidence(self) -> float:
        return self.found[0].evidence if self.found else 0.0

    def near(self, guess: Guess) -> None:
        """Look around a pose. The window is wider than the guess asks, so that the image can contradict it."""
        keyframes = self._guiding(guess)
        if not keyframes:
            return
        self._follow(self.query.match_anywhere(self._atlas.landmarks_of(keyframes[0])))
        if not any(_convinces_of(fix, guess.site_from_camera) for fix in self.found):
            self._around(guess, keyframes)

    def among(self, scores: Array, most: int) -> None:
        """Try the keyframes that score best. A fix does not end the search: it may have a twin."""
        listed = np.argsort(-scores, kind="stable")[: SHORTLIST * most]
        merits, explaining = scores[listed].clip(0) * ~np.isin(listed, self._keyframes), None
        for _ in range(most):
            if self.evidence > CONVINCING and explaining is not self.found[0]:
                explaining = self.found[0]
                overlaps = self._atlas.overlaps(explaining.site_from_camera, self.query.view.optics)[listed]
                merits[(overlaps > EXPLAINED_OVERLAP) | (scores[listed] < LOOK_ALIKE_SCORE * scores.max())] = 0
            if not merits.any():
                break
            keyframe = int(listed[merits.argmax()])
            self._keyframes.append(keyframe)
            merits *= (listed != keyframe) * (1 - REDUNDANCY * self._atlas.sameness(keyframe, listed))
            self._follow(self.query.match_anywhere(self._atlas.landmarks_of(keyframe)))

    def above_and_below(self) -> None:
        """Floors are built alike, so try the best place's pose on each of the others."""
        if self.findings:
            best = self.found[0].site_from_camera
            for rise_m in self._atlas.storeys(best):
                twin = Guess(rigid(best[:3, :3], best[:3, 3] + (0, 0, rise_m)), STOREY_M, STOREY_RAD)
                if not any(same_place(twin.site_from_camera, fix.site_from_camera) for fix in self.found):
                    self._around(twin, self._guiding(twin))

    def look_closer(self) -> None:
        """Test the leading places again with more keyframes, unless one is convincing already."""
        if self.evidence < CONVINCING:
            for fix in [fix for fix in self.found[:CLOSER_LOOKS] if fix.evidence > self.evidence / 4]:
                self._add(confirm(self.query, self._atlas, invert(fix.site_from_camera), THOROUGH_KEYFRAMES))

    def _guiding(self, guess: Guess) -> list[int]:
        return self._atlas.seen_from(guess.site_from_camera, self.query.view.optics, GUIDING_KEYFRAMES)

    def _around(self, guess: Guess, keyframes: list[int]) -> None:
        if keyframes:
            reach_m, reach_rad = 0.2 + 2.5 * guess.sigma_m, 0.05 + 2.5 * guess.sigma_rad
            landmarks = self._atlas.landmarks(keyframes)
            self._follow(self.query.match_near(landmarks, invert(guess.site_from_camera), reach_m, reach_rad))

    def _follow(self, matches: Matches) -> None:
        if self.evidence > CONVINCING:
            matches = matches[~agreeing(matches, invert(self.found[0].site_from_camera))]
        rough = self.query.rough_pose(matches)
        if rough is None:
            return
        if any(_convinces_of(fix, invert(rough)) for fix in self.found):
            return
        if sum(same_place(invert(rough), earlier) for earlier in self._roughs) >= TRIES_OF_A_PLACE:
            return
        self._roughs.append(invert(rough))
        self._add(confirm(self.query, self._atlas, rough, QUICK_KEYFRAMES))

    def _add(self, new: Finding | None) -> None:
        if new is None:
            return
        twins = [same_place(new.fix.site_from_camera, fix.site_from_camera) for fix in self.found]
        if all(new.fix.evidence > fix.evidence for fix, twin in zip(self.found, twins, strict=True) if twin):
            others = [finding for finding, twin in zip(self.findings, twins, strict=True) if not twin]
            self.findings = sorted([*others, new], key=lambda finding: -finding.fix.evidence)


def _convinces_of(fix: Fix, site_from_camera: Transform) -> bool:
    return fix.evidence > CONVINCING and same_place(site_from_camera, fix.site_from_camera)


def same_place(site_from_one: Transform, site_from_other: Transform) -> bool:
    metres, radians = separation(site_from_one, site_from_other)
    return metres < SAME_PLACE_M and radians < SAME_PLACE_RAD
