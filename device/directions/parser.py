"""From tagged phrases to turns and clues. It leans on punctuation where there is some, and does not need it."""

from dataclasses import replace
from typing import cast, get_args

from device.directions.clues import NAMED, Clue, Directions, Joint, Noun, Role, Turn
from device.directions.phrases import HARDLY, PERHAPS
from device.directions.things import NOUNS, folded
from device.directions.way import Side
from device.directions.words import Token
from device.site.model import Place

SOON_M = 3.0
_PAUSES = ("break", "period", "then", "but", "and")


def parse(tokens: list[Token]) -> Directions | None:
    """None for directions that change floor, double back or go by the compass."""
    parser = _Parser(folded(tokens))
    while parser.rest:
        token = parser.rest.pop(0)
        if not parser.take(token):
            return None
        parser.last = token.tag
    clues = tuple(map(tuple, parser.clues))
    return Directions(tuple(parser.turns), clues, parser.turns_around, parser.leaves, parser.stops)


class _Parser:
    def __init__(self, tokens: list[Token]) -> None:
        self.rest, self.last = tokens, "start"
        self.turns: list[Turn] = []
        self.clues: list[list[Clue]] = [[]]
        self.turns_around = self.stops = False
        self.leaves = frozenset[Place]()
        self._joint: Joint = "new"
        self._role = self._listed = ""  # for the next thing; `_listed` is the role that "and" hands on
        self._is_denied = self._is_turning = self._is_stopping = False
        self._subject: int | None = None  # the clue that a stray "on the left" describes

    def take(self, token: Token) -> bool:
        tag = "back" if token.tag == "turn away" and self.clues == [[]] else token.tag
        if tag in ("floor", "climb", "compass"):
            was_denied, self._is_denied = self._is_denied, False
            return was_denied
        if tag in ("around", "back"):
            is_first = all(turn.doubt is not None for turn in self.turns)
            self.turns_around |= is_first and not self._is_denied
            return is_first or tag == "back" or self._is_denied
        if tag in NOUNS:
            self._thing(token)
        elif tag in ("side", "a side", "aside", "to side", "ahead"):
            self._side(token)
        elif tag in ("corner turn", "bend", "follow round", "take that"):
            self._unsided_turn(tag)
        elif tag == "turn away" or (token.value == "or noun" and self.last != "side" and self._next() in _PAUSES):
            self._unsided_turn("turn away")
        elif tag in ("distance", "soon"):
            self._distance(token)
        elif tag in _PAUSES:
            self._pause(tag)
        else:
            self._link(tag)
        return True

    def _next(self, *skipped: str) -> str:
        return next((token.tag for token in self.rest if token.tag not in skipped), "period")

    def _pause(self, tag: str) -> None:
        self._joint = "comma" if tag == "break" and self._joint != "new" else "new"
        self._listed = self._listed if tag in ("break", "and") else ""
        self._role, self._is_denied, self._is_turning = "", False, False
        if tag in ("period", "then"):
            self._subject, self._is_stopping = None, False

    def _link(self, tag: str) -> None:
        """The small words that say how the next thing stands to the way."""
        clues = self.clues[-1]
        if tag in get_args(Role) or tag == "until":
            role = "to" if tag == "until" else tag
            keeps = role in ("see", "to") and self._role in ("near", "before", "after", "to")
            self._role, self._is_turning = self._role if keeps else role, False
        elif tag in ("want", "it is", "you are"):
            self._role, self._listed = "subject" if self._role in ("", "see") else self._role, ""
            self.stops |= tag == "it is" and self._next() == "junction"
        elif tag == "into":
            self._role = "into"
        elif tag == "turn":
            self._is_turning, self._role, self._listed = True, "", ""
        elif tag == "go":
            self._joint, self._role, self._listed, self._subject, self.stops = "new", "", "", None, False
        elif tag == "stop":
            self._joint, self._role, self._listed, self._is_stopping, self.stops = "new", "", "", True, True
        elif tag == "to the end":
            self._role, self._joint = "to", "new"
            self._thing(Token("end"))
        elif tag == "all the way":
            self._add(Clue("end", "towards", weight=0.5))
        elif tag == "pass it" and clues and self._subject is None:
            clues[-1] = replace(clues[-1], role="pass", weight=0.0) if clues[-1].role != "after" else clues[-1]
        elif tag in ("leave", "away") and self._next() in NOUNS:
            left = self.rest.pop(0)
            self.leaves |= left.places if tag == "leave" and len(self.turns) < 2 else frozenset()
            self.rest[:0] = [Token("side", left.side)] if left.side in ("left", "right") else []
        self._is_denied |= tag == "not"

    def _distance(self, token: Token) -> None:
        role = cast(Role, self._role if self._role in ("after", "before") else "to")
        if self._next() != "before":
            self._add(Clue("distance", role, token.tag, distance_m=token.amount or SOON_M))
        self._role = "subject" if self._role == "subject" else ""

    def _side(self, token: Token) -> None:
        side, clues = cast(Side, token.value), self.clues[-1]
        is_unowned = self.last in ("go", "turn", "start", "leave") or (
            self.last in ("and", "then") and self._subject is None
        )
        is_bare = token.tag in ("side", "a side") or (token.tag == "to side" and is_unowned)
        if self.last in ("corner turn", "bend", "follow round") and side != "ahead" and (clues or self.turns):
            if clues:
                clues[-1] = replace(clues[-1], side=side)
            else:
                self._turn(replace(self._undone_turn(), side=side))
        elif (self._is_denied and is_bare) or (
            token.tag == "a side"
            and "pass" in (self._role, self._listed)
            and not self._is_turning
            and self.last != "break"
        ):
            self._thing(Token("junction", side=side))
        elif token.amount and not self._is_turning:
            self._right_or_emphasis(token.amount)
        elif side != "ahead" and (is_bare or self._is_turning):
            self._turn(Turn(side))
        elif self._subject is not None and clues[self._subject].side is None:
            clues[self._subject] = replace(clues[self._subject], side=side)
        elif clues and clues[-1].noun == "junction" and self._role != "subject" and self.last in ("break", "distance"):
            clues[-1] = replace(clues[-1], side=side)
        elif side != "ahead":
            self._add(Clue("it", "subject", side=side, weight=1.6))

    def _right_or_emphasis(self, doubt: float) -> None:
        """It is a turn in "right at the corner", and none in "it is right at the end" or "right, so"."""
        follows_pause = self._next() in ("break", "period")
        if self.last == "start" and follows_pause and self._next("break", "period") not in ("then", "and", "side"):
            doubt = HARDLY
        elif self._next() in ("after", "before") and self._next("after", "before", "break", *NOUNS) in ("turn", "see"):
            return
        is_said_of = self.last in ("is", "it is", "you are", "stop") or self._subject is not None
        if follows_pause or not is_said_of:
            self._turn(Turn("right", doubt=doubt))

    def _unsided_turn(self, tag: str) -> None:
        told = [clue for clue in self.clues[-1] if clue.noun in ("junction", "end") and clue.role != "pass"]
        if tag == "bend" and self._role not in ("", "subject"):
            self._thing(Token("junction", "corner"))
        elif self._is_denied:
            self._is_denied = False
        elif tag != "take that" or told:
            side = told[-1].side if told and told[-1].side != "ahead" else None
            self._turn(Turn(side, at_bend=tag not in ("take that", "turn away")))

    def _undone_turn(self) -> Turn:
        self.clues.pop()
        return replace(self.turns.pop(), doubt=None)

    def _turn(self, turn: Turn) -> None:
        # "The hall bends left, so turn left" tells one turn twice.
        if self.turns and not self.clues[-1][1:] and not turn.nth and self._next("side") != "again":
            before, is_sequel = (
                self.turns[-1],
                self.last in ("then", "again") or any(clue.joint == "new" for clue in self.clues[-1]),
            )
            is_alike = None in (before.side, turn.side) or before.side == turn.side
            if (
                is_alike
                and (before.at_bend or (turn.at_bend and turn.side is None))
                and not is_sequel
                and turn.doubt is None
            ):
                turn = replace(turn, doubt=HARDLY if turn.side is None else PERHAPS)
        self.turns.append(turn)
        self.clues.append([])
        self._role = self._listed = ""
        self._joint, self._subject, self._is_turning = "none", None, False

    def _thing(self, token: Token) -> None:
        legs = self.clues if self._role == "to" else self.clues[-1:]
        earlier = [clue for leg in legs for clue in leg if clue.noun not in ("distance", "it")][-1:]
        noun, side = cast(Noun, token.tag), token.side
        if token.tag == "one":
            follows_junction = bool(earlier) and earlier[0].noun == "junction" and self._subject is None
            noun = "junction" if self._is_turning or follows_junction else "door"
            side = side or (earlier[0].side if follows_junction else None)
        role = self._role_of(token, noun)
        is_taken = self._is_turning or (
            token.nth and (token.side or self.last == "but") and self._role in ("", "subject") and role != "pass"
        )
        if noun == "junction" and is_taken and not self._is_denied and side != "ahead":
            self._turn(Turn(side, token.nth, at_bend=token.value == "corner"))
            return
        nth, count = (token.count, 1) if role == "subject" and token.count > 1 else (token.nth, token.count)
        self._add(Clue(noun, role, token.value, token.places, side, nth, count, weight=self._weight(token, noun, role)))
        if role == "subject" or (self._is_stopping and self._subject is None):
            self._subject = len(self.clues[-1]) - 1
        self._listed = role if role in ("pass", "after", "see") and not self._is_denied else ""
        self._role, self._is_denied, self._is_turning, self._is_stopping = "", False, False, False

    def _role_of(self, token: Token, noun: Noun) -> Role:
        if self._is_denied:
            return "pass"
        if self._role:
            return cast(Role, self._role if self._role != "into" else "at" if noun == "junction" else "subject")
        if self._next() == "is" or (noun == "stairs" and self._next() == "go" and not self._listed):
            return "subject"
        if self._listed and not (noun == "door" and token.nth):
            return cast(Role, self._listed)
        return (
            "subject" if noun not in ("junction", "end") else "at" if self._joint == "none" and noun != "end" else "see"
        )

    def _weight(self, token: Token, noun: Noun, role: Role) -> float:
        if self._is_stopping and role in ("at", "to", "near", "before", "see", "subject"):
            return 3.2 if noun in NAMED else 2.6
        is_announced = self._role or self._next() in ("is", "go", "door") or self.last in ("start", "is") or token.side
        if role == "subject" and noun in NAMED and not is_announced and any(clue.weight for clue in self.clues[-1]):
            return 1.0  # a bare name after a goal, whose "by" or "past" may have been misheard
        if role == "at" and self._joint != "new":  # it says where to turn
            return 0.0
        if role == "subject":
            return {"place": 3.0 if token.places else 2.8, "stairs": 2.5, "lift": 2.5, "door": 1.7}.get(noun, 1.8)
        if role in ("at", "to", "see"):
            return 1.75 if noun in NAMED else 1.5
        return 0.0

    def _add(self, clue: Clue) -> None:
        self.clues[-1].append(replace(clue, joint=self._joint))
