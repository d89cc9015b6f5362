"""The slow stage of a site that has rooms and no map: which room one frame shows."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from device.geometry import Array
from device.locate.backbone import Backbone
from device.locate.locator import Locator
from device.locate.messages import FixRequest, FixResult
from device.locate.regressor import TEMPERATURE, keyframe_scores
from device.locate.sight import roll_of
from device.rooms.head import RoomHead
from device.site.model import Site


class RoomClassifier:
    def __init__(self, head: RoomHead) -> None:
        self._head, self._backbone = head, Backbone()

    def locate(self, request: FixRequest) -> FixResult:
        frame, up = request.frame, request.up_in_camera
        if frame.colour is None:
            return FixResult(frame.t_ns, ())
        chances = self.chances(frame.colour.decode(), 0.0 if up is None else roll_of(up))
        return FixResult(frame.t_ns, (), rooms=tuple(chances.tolist()))

    def chances(self, pixels: NDArray[np.uint8], roll_rad: float = 0.0) -> Array:
        """One for each room. What they lack of 1 is the chance of being elsewhere."""
        scores = keyframe_scores(self._head.regressor, self._backbone.features(pixels, roll_rad))
        best = np.maximum.reduceat(scores, self._head.starts)
        best[-1] = max(best[-1], self._head.elsewhere_score)
        return softmax(best / TEMPERATURE)[:-1]


def camera_stage(site: Site) -> Locator | RoomClassifier:
    """Whichever answers the engine's requests in this site."""
    if site.visual:
        return Locator(site.visual)
    assert site.room_head
    return RoomClassifier(site.room_head)
