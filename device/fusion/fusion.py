"""Where the wearer is in the site, from odometry and late camera fixes; and when a fix is worth its cost."""

import math
from collections.abc import Sequence

from device.fusion.belief import Belief
from device.fusion.placing import Placing
from device.fusion.rivals import Rivals, is_another_view
from device.fusion.storeys import Storeys
from device.fusion.walls import Walls
from device.geometry import apply
from device.locate.messages import FixRequest, FixResult, Guess
from device.odometry.motion import Motion
from device.odometry.surfels import surfels_of
from device.site.model import Floor, Landing, Voxels
from firmware_bridge.camera import DepthImage
from firmware_bridge.readings import SECOND_NS, CameraFrame

SURE_M, SURE_RAD = 0.5, math.radians(8)
# Seconds between requests.
TRACKING_S, RESTING_S, SEEKING_S, WEARY_S = 0.85, 2.0, 0.25, 0.85
EAGER_REQUESTS = 30  # then the building may well be unmapped, and the battery matters
FAILURES_PER_SEARCH = 3
KNOWN_TILT_RAD = 0.06
REMEMBERED_REQUESTS = 8
UNFIXED_NS = 2 * SECOND_NS  # then each new view is laid on the walls
CUT_PATIENCE_NS = 2 * SECOND_NS  # for a fix to show whether the wearer was carried off, should none come at all


class Fusion:
    def __init__(
        self, floors: Sequence[Floor] = (), landings: Sequence[Landing] = (), voxels: Voxels | None = None
    ) -> None:
        self._rivals, self._storeys = Rivals(), Storeys(floors, landings)
        self._walls = Walls(voxels) if voxels else None
        self._aligned: Motion | None = None
        self._hint: Placing | None = None  # from the regressor, unconfirmed
        self._asked: dict[int, Motion] = {}
        self._asked_ns: int | None = None
        self._failures = self._unsure_requests = self._uncut_ns = 0

    def request(self, frame: CameraFrame, motion: Motion) -> FixRequest | None:
        """The question to put about this colour frame, if one is due. `motion` is that of the frame's own stamp."""
        placings = [rival.placing.carried_to(motion) for rival in self._rivals.ranked]
        tracking = bool(placings) and self._sure(placings[0]) and not self._rivals.ranked[0].is_questioned(motion)
        waited_s = math.inf if self._asked_ns is None else (frame.t_ns - self._asked_ns) / SECOND_NS
        if frame.colour is None or motion.riding or waited_s < self._pause_s(motion, tracking):
            return None
        self._asked_ns, self._asked[frame.t_ns] = frame.t_ns, motion
        if len(self._asked) > REMEMBERED_REQUESTS:
            del self._asked[min(self._asked)]
        self._unsure_requests = 0 if tracking else self._unsure_requests + 1
        odds = [math.exp(rival.score) for rival in self._rivals.ranked]
        guesses = tuple(
            Guess(placing.site_from_camera, placing.sigma_m, placing.sigma_rad, weight / (1 + sum(odds)))
            for placing, weight in zip(placings, odds, strict=True)
        )
        up = motion.odom_from_camera[2, :3].copy() if motion.tilt_sigma_rad < KNOWN_TILT_RAD else None
        search = not tracking or self._failures % FAILURES_PER_SEARCH == 1 or self._rivals.ranked[0].proof < 1
        return FixRequest(frame, guesses[:1] if tracking else guesses, search, up, None if tracking else motion)

    def add(self, result: FixResult) -> None:
        motion = self._asked.pop(result.t_ns, None)
        if motion is None:
            return
        self._failures = 0 if result.fixes else self._failures + 1
        self._rivals.add(motion, result.fixes)
        if result.proposals:
            best = max(result.proposals, key=lambda guess: guess.weight)
            self._hint = Placing.seen(motion, best.site_from_camera, best.sigma_m, best.sigma_rad)

    def align(self, depth: DepthImage, motion: Motion) -> None:
        """Walls steady a position that is known. They look alike everywhere, so they are no evidence for it."""
        if not (self._walls and self._rivals.settled):
            return
        leader = self._rivals.ranked[0]
        is_adrift = motion.t_ns - leader.last_seen.t_ns > UNFIXED_NS and is_another_view(motion, self._aligned)
        if is_adrift and not (motion.riding or leader.is_questioned(motion)):
            self._aligned = motion
            leader.placing = self._walls.aligned(leader.placing.carried_to(motion), surfels_of(depth))

    def belief(self, motion: Motion) -> Belief | None:
        """The leading guess; or the regressor's, never sure, when there is none or it has grown wider than that."""
        if ride := self._storeys.ride(motion, leader := self._leader(motion)):
            self._rivals.ride(motion, ride, self._storeys.rises_m)
            self._asked.clear()  # their answers would be of the floor that was left
            self._hint, self._unsure_requests = None, 0
            leader = self._leader(motion)
        if not (leader and motion.cuts > self._rivals.ranked[0].last_seen.cuts):
            self._uncut_ns = motion.t_ns
        if leader and self._sure(leader) and motion.t_ns - self._uncut_ns < CUT_PATIENCE_NS:
            return Belief(leader.site_from_odom, leader.sigma_m, leader.sigma_rad, sure=True)
        guesses = filter(None, (leader, self._hint and self._hint.carried_to(motion)))
        best = min(guesses, key=lambda placing: placing.sigma_m, default=None)
        candidates = tuple(apply(rival.placing.site_from_odom, motion.position) for rival in self._rivals.ranked)
        return Belief(best.site_from_odom, best.sigma_m, best.sigma_rad, False, candidates) if best else None

    def _leader(self, motion: Motion) -> Placing | None:
        return self._rivals.ranked[0].placing.carried_to(motion) if self._rivals.ranked else None

    def _sure(self, leader: Placing) -> bool:
        is_tight = leader.sigma_m <= SURE_M and leader.sigma_rad <= SURE_RAD
        return self._rivals.settled and is_tight and not leader.motion.riding

    def _pause_s(self, motion: Motion, tracking: bool) -> float:
        if not tracking:
            return SEEKING_S if self._unsure_requests < EAGER_REQUESTS else WEARY_S
        if self._failures == 1:
            return SEEKING_S
        return TRACKING_S if self._failures or self._rivals.is_new_view(motion) else RESTING_S
