"""The questions about the surroundings, and reading signs."""

import math
from collections.abc import Callable, Sequence

from device.cues.cue import Cue
from device.cues.phrasing import away_words, bearing_words
from device.cues.table import make_cue
from device.cues.words import words
from device.describe.colours import Glimpse
from device.describe.describer import Describer, View
from device.dialogue.messages import Errand, ReadSigns, SignsRead
from device.dialogue.places import Places
from device.geometry import wrap_angle
from device.guide.guide import Guide
from device.guide.lookout import Lookout
from device.health import Health
from device.objects.kinds import Object
from device.odometry.motion import Motion
from device.settings import Settings
from device.signs.sign import Sign
from firmware_bridge.readings import SECOND_NS

FRESH_NS = 3 * SECOND_NS // 2
READING_NS = 30 * SECOND_NS
MOVED_M, TURNED_RAD = 1.0, math.radians(30)


class Looking:
    def __init__(
        self, guide: Guide, lookout: Lookout, health: Health, places: Places, send: Callable[[Errand], object]
    ) -> None:
        self._guide, self._health, self._places, self._send = guide, health, places, send
        self._describer, self._company = Describer(guide.whereabouts, lookout), lookout.company
        self.motion: Motion | None = None
        self.glimpse: Glimpse | None = None
        self._answered: Motion | None = None
        self._reading: tuple[int, Motion] | None = None

    @property
    def has_moved(self) -> bool:
        """Since the last answer, by enough to make its directions wrong."""
        if not (self._answered and self.motion):
            return False
        has_turned = abs(wrap_angle(self.motion.heading_rad - self._answered.heading_rad)) > TURNED_RAD
        return has_turned or math.dist(self.motion.position, self._answered.position) > MOVED_M

    def where(self, settings: Settings, now_ns: int) -> list[Cue]:
        """Where the wearer is and is going, and what is out of order."""
        told, going = self._describer.where(self._places.all, settings), self._guide.destination
        if going:
            told.append(words("still_paused" if self._guide.is_paused else "still_going", place=going.name))
        return self.answer("whereabouts", told + [make_cue(fault, 0).text for fault in self._health.faults], now_ns)

    def describe(self, intent: str, settings: Settings, seen: Sequence[Object] | None, now_ns: int) -> list[Cue]:
        if self.motion is None:
            return self.answer("description", [words("cannot_see")], now_ns)
        describe = self._describer.ahead if intent == "ahead" else self._describer.around
        view = View(self.motion, self._fresh(now_ns), self._health.is_blind, seen or ())
        told = describe(self._places.all, settings, view)
        return self.answer("description", told, now_ns)

    def who(self, settings: Settings, now_ns: int) -> list[Cue]:
        if self.motion is None or self._health.is_blind or "dark" in self._health.faults:
            return self.answer("description", [words("people_unseen")], now_ns)
        return self.answer("description", self._company.who(self.motion, settings), now_ns)

    def read_sign(self, now_ns: int) -> list[Cue]:
        if "dark" in self._health.faults:
            return [make_cue("too_dark", now_ns)]
        if (glimpse := self._fresh(now_ns)) is None or self.motion is None:
            return [make_cue("no_picture", now_ns)]
        self._reading = now_ns, self.motion
        self._send(ReadSigns(now_ns, glimpse.frame, glimpse.odom_from_camera))
        return [make_cue("reading", now_ns)]

    def tell(self, read: SignsRead, settings: Settings, now_ns: int) -> list[Cue]:
        if self._reading is None or self._reading[0] != read.t_ns:  # given up, or asked again since
            return []
        asked, self._reading = self._reading[1], None
        if not read.signs:
            return [make_cue("no_sign", now_ns)]
        told = [sentence for sign in read.signs for sentence in _sentences(sign, asked, self.motion or asked, settings)]
        return self.answer("sign", told, now_ns)

    def tick(self, now_ns: int) -> list[Cue]:
        if self._reading is None or now_ns - self._reading[0] < READING_NS:
            return []
        self.give_up()
        return [make_cue("sign_failed", now_ns)]

    def give_up(self) -> None:
        self._reading = None

    def answer(self, kind: str, sentences: list[str], now_ns: int) -> list[Cue]:
        self._answered = self.motion
        return [make_cue(kind, now_ns, words=" ".join(filter(None, sentences)))]

    def _fresh(self, now_ns: int) -> Glimpse | None:
        return self.glimpse if self.glimpse and now_ns - self.glimpse.frame.t_ns < FRESH_NS else None


def _sentences(sign: Sign, asked: Motion, now: Motion, settings: Settings) -> list[str]:
    """Its direction is from the way that the wearer faces now, and is left out if they have walked on."""
    told = words("sign_known" if sign.is_place else "sign_unknown", place=sign.text, text=sign.text)
    if math.dist(asked.position, now.position) > MOVED_M:
        return [told]
    bearing = bearing_words(wrap_angle(sign.heading_rad - now.heading_rad), settings)
    if sign.distance_m is None:
        return [words("thing_towards", thing=words("thing_sign"), bearing=bearing), told]
    return [
        words("thing", thing=words("thing_sign"), bearing=bearing, away=away_words(sign.distance_m, settings)),
        told,
    ]
