"""The slow people stage: a picture, and who was there before, in; who is there now, out.

Each pass of a network costs about the same, and passes are rationed, so a crowd costs no more than three people do.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from device.geometry import Transform
from device.people.masks import Mask, masks_of
from device.people.messages import PeopleRequest, PeopleSeen
from device.people.networks import Networks, Region
from device.people.person import Person, first_seen, matched
from device.people.sighting import Sighting, Viewpoint, is_same_body, sighting_of
from firmware_bridge.camera import DepthImage
from firmware_bridge.readings import SECOND_NS, CameraFrame

PASSES_PER_S, MOST_SPARE_PASSES = 9.5, 7.0
SEARCH_EVERY_NS = 8 * SECOND_NS // 10  # at least, however many are being followed
MOST_NEWCOMERS = 3
FORGET_NS, FORGET_GLIMPSE_NS = 2 * SECOND_NS, 7 * SECOND_NS // 10
PRESENT, NEWLY_PRESENT = 0.5, 0.85
OFF_CENTRE, PAINTED_WIDTH = 0.25, 0.24  # of a region's radius
# The finder sees to about 3.5 m in a whole picture, and past 6 m in a part. Each is (offset, radius), in widths.
SEARCHES = ((0, 0.5), (0, 0.25), (-0.23, 0.27), (0, 0.5), (0, 0.25), (0.23, 0.27))


class Spotter:
    """Its answer depends on the request alone."""

    def __init__(self) -> None:
        self._networks = Networks()

    def spot(self, request: PeopleRequest) -> PeopleSeen:
        frame, before = request.frame, request.before
        assert frame.colour
        t_ns, viewpoint = frame.t_ns, Viewpoint(frame.colour.intrinsics, request.odom_from_camera)
        earned = PASSES_PER_S * (t_ns - before.t_ns) / SECOND_NS if before.searches else MOST_SPARE_PASSES
        look = _Look(self._networks, frame.colour.decode(), viewpoint, frame.depth)
        look.spare_passes = min(before.spare_passes + earned, MOST_SPARE_PASSES)
        people = [
            one for one in before.people if t_ns - one.seen_ns < (FORGET_NS if one.is_confirmed else FORGET_GLIMPSE_NS)
        ]
        must_search = t_ns - before.searched_ns > SEARCH_EVERY_NS
        expected = [_expected(one, t_ns, viewpoint) for one in sorted(people, key=lambda one: -_need(one, t_ns))]
        look.follow([region for region in expected if region], reserved=must_search)
        searches, searched_ns = before.searches, before.searched_ns
        if look.spare_passes > 0:
            look.search(_part(viewpoint, *SEARCHES[searches % len(SEARCHES)]))
            searches, searched_ns = searches + 1, t_ns
        known, numbered = matched(people, look.sightings, t_ns), before.numbered
        for index, sighting in enumerate(look.sightings):
            if index in known:
                people[known[index]] = people[known[index]].seen(t_ns, sighting, request.is_anchored)
            elif sighting.by_depth or sighting.is_upright:  # what lies askew is often furniture
                people.append(first_seen(numbered := numbered + 1, t_ns, sighting))
        return PeopleSeen(t_ns, tuple(people), numbered, searches, searched_ns, look.spare_passes)

    def masks(self, frame: CameraFrame, world_from_camera: Transform) -> tuple[Mask, ...]:
        """Round the nearer people in a frame that stands alone. The world has z up."""
        if frame.colour is None:
            return ()
        people = self.spot(PeopleRequest(frame, world_from_camera, PeopleSeen())).people
        return masks_of(people, frame.t_ns, Viewpoint(frame.colour.intrinsics, world_from_camera))


class _Look:
    """The work on one picture."""

    def __init__(
        self, networks: Networks, picture: NDArray[np.uint8], viewpoint: Viewpoint, depth: DepthImage | None
    ) -> None:
        self._networks, self._picture, self._viewpoint, self._depth = networks, picture, viewpoint, depth
        self._found: list[Region] = []
        self._put_off: list[Region] = []
        self.sightings: list[Sighting] = []
        self.spare_passes = 0.0

    def follow(self, regions: list[Region], reserved: int) -> None:
        for index, region in enumerate(regions):
            if self.spare_passes > reserved:
                self._examine(region, PRESENT, regions[index + 1 :])
            else:
                self._put_off.append(region)

    def search(self, part: Region) -> None:
        self.spare_passes -= 1
        known = self._found + self._put_off
        bodies = self._networks.bodies(self._without(known), part)
        new = [body for body in bodies if not any(is_same_body(body, one) for one in known)]
        for index, body in enumerate(new[:MOST_NEWCOMERS]):
            if self.spare_passes > -2:
                self._examine(body, NEWLY_PRESENT, new[index + 1 :])

    def _examine(self, region: Region, least_presence: float, waiting: list[Region], may_retry: bool = True) -> None:
        self.spare_passes -= 1
        others = [one for one in self._found + self._put_off + waiting if _is_beside(region, one)]
        landmarks = self._networks.landmarks(self._without(others), region)
        found = landmarks.region
        if landmarks.presence < PRESENT or found.radius < 1 or any(is_same_body(found, one) for one in self._found):
            return
        if may_retry and self.spare_passes > 1 and abs(found.middle - region.middle) > OFF_CENTRE * found.radius:
            self._examine(found, least_presence, waiting, may_retry=False)
        elif landmarks.presence >= least_presence and (
            sighting := sighting_of(landmarks, self._viewpoint, self._depth)
        ):
            self._found.append(found)
            self.sightings.append(sighting)

    def _without(self, bodies: list[Region]) -> NDArray[np.uint8]:
        """Both networks expect one person, and are drawn to the plainest face, so the others are painted out."""
        picture = self._picture.copy() if bodies else self._picture
        for body in bodies:
            hips, head = ((round(point.real), round(point.imag)) for point in (body.middle, body.head))
            cv2.line(picture, hips, head, (110, 110, 110), round(PAINTED_WIDTH * min(body.radius, len(picture))) + 1)
        return picture


def _is_beside(region: Region, other: Region) -> bool:
    return abs(((other.head - region.head) / region.up).imag) > 0.1 + PAINTED_WIDTH / 2 * other.radius / region.radius


def _need(person: Person, t_ns: int) -> float:
    """Of another look: the near, and those who have waited, come first."""
    return (t_ns - person.seen_ns) / float(np.linalg.norm(person.sightings[-1].from_camera))


def _expected(person: Person, t_ns: int, viewpoint: Viewpoint) -> Region | None:
    middle, top = viewpoint.pixels(person.sightings[-1].region + person.shift_by(t_ns))
    chest = np.array([middle + 0.35 * (top - middle)])
    return Region(middle, top) if viewpoint.shows(chest)[0] and abs(top - middle) >= 1 else None


def _part(viewpoint: Viewpoint, offset: float, radius: float) -> Region:
    """Upright, and as near the horizon, where heads are, as the picture allows."""
    optics, (x, y, z) = viewpoint.intrinsics, viewpoint.odom_from_camera[2, :3]
    size, level = max(optics.width, optics.height), max(float(np.hypot(x, y)), 1e-3)
    up = complex(x, y) / level if level > 1e-3 else -1j
    slack = max(min(optics.width, optics.height) / 2 - radius * size, 0)
    raised = float(np.clip(-optics.fy * z / level, -slack, slack))
    middle = complex(optics.width, optics.height) / 2 + up * (raised + 1j * offset * size)
    return Region(middle, middle + up * radius * size)
