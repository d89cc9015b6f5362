"""Which of the things that are mentioned is the goal. It may be told first, last or in passing."""

from dataclasses import dataclass, replace

from device.directions.clues import NAMED, Clue, Directions

INSISTENT = 2.0  # a weight above this comes of "stop at", or of a name that a sentence is about
GOES_ON = 1.3  # taken off a thing's weight when the way is told to go on after it


@dataclass(frozen=True, slots=True)
class Errand:
    goal: Clue
    directions: Directions  # without the goal
    told_first: int  # how many clues of the last leg come before the goal


def errand_of(directions: Directions) -> Errand | None:
    """Chosen from the words alone: were the plan consulted, a goal that it lacks would give way to a landmark."""
    final = max((leg for leg, turn in enumerate(directions.turns, 1) if turn.doubt is None), default=0)
    told = [(leg, index, clue) for leg, clues in enumerate(directions.clues) for index, clue in enumerate(clues)]
    weights = {}
    for order, (leg, index, clue) in enumerate(told):
        earlier, later = (
            [each for *_, each in told[:order]],
            [each for *_, each in told[order + 1 :] if each.joint == "new"],
        )
        is_topic = _is_topic(clue)
        if clue.weight and (is_topic or (leg >= final and not _is_passed(clue, later))):
            goes_on = _goes_on(later) or (leg < len(directions.turns) and not is_topic)
            opens = is_topic and not clue.side and not any(each.noun in NAMED or each.weight for each in earlier)
            is_on_the_way = bool(clue.side) and leg < final
            weights[leg, index] = clue.weight - GOES_ON * ((goes_on and not opens) + is_on_the_way), order
    if not weights:
        return _at_last_turn(directions) or _at_distance(directions) if directions.stops else None
    leg, index = max(weights, key=weights.__getitem__)
    return _with_goal(directions, leg, index)


def _is_topic(clue: Clue) -> bool:
    """Only a thing with a name can be announced before the turns that lead to it."""
    return clue.noun in NAMED and clue.role == "subject"


def _goes_on(later: list[Clue]) -> bool:
    return any(
        each.weight > INSISTENT or (each.weight and each.noun not in ("door", "it") and each.role in ("to", "subject"))
        for each in later
    )


def _is_passed(clue: Clue, later: list[Clue]) -> bool:
    is_mere_junction = clue.noun == "junction" and clue.role != "subject" and clue.weight < INSISTENT
    return is_mere_junction and any((each.role, each.noun) == ("pass", "junction") for each in later)


def _at_last_turn(directions: Directions) -> Errand | None:
    """As in "you want the second turning on the right; stop there"."""
    if not (directions.turns and (turn := directions.turns[-1]).nth):
        return None
    *earlier, before, after = directions.clues
    shorter = replace(directions, turns=directions.turns[:-1], clues=(*earlier, before + after))
    goal = Clue("junction", "subject", side=turn.side, nth=turn.nth)
    is_all_told = all(clue.joint != "new" for clue in after) and all(clue.role != "subject" for clue in before)
    return Errand(goal, shorter, len(before)) if is_all_told else None


def _at_distance(directions: Directions) -> Errand | None:
    """As in "go ten metres and stop"."""
    last = directions.clues[-1]
    if sum(clue.variety == "distance" for clue in last) != 1 or last[-1].variety != "distance":
        return None
    return Errand(last[-1], replace(directions, clues=(*directions.clues[:-1], last[:-1])), len(last) - 1)


def _with_goal(directions: Directions, leg: int, index: int) -> Errand:
    goal = chosen = directions.clues[leg][index]
    kept: list[list[Clue]] = [[] for _ in directions.clues]
    told_first = None
    for at, clues in enumerate(directions.clues):
        is_last = at == len(directions.turns)
        for clue in clues:
            is_same = clue is chosen or (clue.noun == goal.noun in NAMED and clue.places == goal.places and clue.weight)
            is_its_door = clue.noun in ("door", "it") and clue.weight and goal.noun not in ("junction", "end")
            if not (is_same or (is_last and is_its_door)):
                kept[at].append(clue)
            elif is_last:
                goal = replace(
                    goal, side=clue.side or goal.side, nth=clue.nth or goal.nth, variety=goal.variety or clue.variety
                )
                told_first = len(kept[at]) if told_first is None or clue.nth else told_first
    turns = directions.turns
    if not _is_topic(chosen):  # doubtful turns after it were none
        turns, kept[leg:] = turns[:leg], [[clue for clues in kept[leg:] for clue in clues]]
    rest = replace(directions, turns=turns, clues=tuple(map(tuple, kept)))
    return Errand(goal, rest, len(kept[-1]) if told_first is None else told_first)
