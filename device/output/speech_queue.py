"""Which cue has the wearer's ear, or the motors, at each moment."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from device.cues.cue import Cue, Priority
from device.cues.table import LEADING_ON, stops_the_wearer
from firmware_bridge.readings import SECOND_NS


@dataclass(frozen=True, slots=True)
class Played:
    cue: Cue
    start_ns: int
    end_ns: int


class SpeechQueue:
    """The most urgent cue plays first and cuts in; a stale one never starts.

    A drop, a fault or a destination that is cut short is said again.
    `duration_ns` gives how long a cue takes on this output, or 0 when it has nothing for it.
    """

    def __init__(self, duration_ns: Callable[[Cue], int]) -> None:
        self._duration_ns = duration_ns
        self._waiting: list[Cue] = []
        self.playing: Played | None = None

    def offer(self, cue: Cue) -> None:
        if cue.priority == Priority.FAULT and stops_the_wearer(cue):  # it must not be followed by older good news
            self._waiting = [waiting for waiting in self._waiting if waiting.kind not in ("recovered", "ready")]
        if self._duration_ns(cue):
            self._waiting.append(cue)

    def advance(self, now_ns: int) -> Played | None:
        """What starts now, in place of whatever was playing."""
        if self.playing and self.playing.end_ns <= now_ns:
            self.playing = None
        self._waiting = [cue for cue in self._waiting if cue.expires_ns >= now_ns]
        first = min(self._waiting, key=_rank, default=None)
        if first is None or (self.playing and not _cuts_in(first, self.playing)):
            return None
        self._waiting.remove(first)
        end_ns = now_ns + self._duration_ns(first)
        if self.playing and _is_said_again(cut := self.playing.cue, first):
            self._waiting.insert(0, replace(cut, expires_ns=max(cut.expires_ns, end_ns + SECOND_NS // 2)))
        if stops_the_wearer(first):
            self._waiting = [cue for cue in self._waiting if cue.kind not in LEADING_ON or cue.t_ns >= first.t_ns]
        # What was meant for someone who was still walking is void once they have been given something more urgent.
        self._waiting = [
            cue for cue in self._waiting if cue.priority <= Priority.FAULT or cue.t_ns >= first.t_ns or _is_lasting(cue)
        ]
        self.playing = Played(first, now_ns, end_ns)
        return self.playing


def _rank(cue: Cue) -> tuple[bool, Priority]:
    """A stop waits for no mere notice, even of a drop: stopping answers both."""
    return not stops_the_wearer(cue), cue.priority


def _is_lasting(cue: Cue) -> bool:
    """News, such as an arrival, stays true for seconds; an instruction does not."""
    return cue.expires_ns - cue.t_ns > 3 * SECOND_NS


def _is_said_again(cut: Cue, by: Cue) -> bool:
    if cut.priority == Priority.DROP:
        return by.priority != Priority.DROP or _is_lasting(cut)
    return cut.priority == Priority.FAULT or (cut.priority == Priority.TURN and _is_lasting(cut))


def _cuts_in(cue: Cue, playing: Played) -> bool:
    if _rank(cue) != _rank(playing.cue):
        return _rank(cue) < _rank(playing.cue)
    return cue.t_ns > playing.start_ns and not _is_lasting(cue) and not _is_lasting(playing.cue)


def schedule(cues: Iterable[Cue], duration_ns: Callable[[Cue], int]) -> list[Played]:
    """When each of a walk's cues was heard, and until when."""
    queue, played = SpeechQueue(duration_ns), list[Played]()

    def advance(now_ns: int) -> None:
        if started := queue.advance(now_ns):
            if played:
                played[-1] = replace(played[-1], end_ns=min(played[-1].end_ns, now_ns))
            played.append(started)

    for cue in cues:
        while queue.playing and queue.playing.end_ns < cue.t_ns:
            advance(queue.playing.end_ns)
        queue.offer(cue)
        advance(cue.t_ns)
    while queue.playing:
        advance(queue.playing.end_ns)
    return played
