from device.voice.heard import NOTHING, UNKNOWN_PLACE, Heard
from device.voice.verdict import Candidate, Opinion, verdict

POST_ROOM = Heard("go", "post room")


def candidate(heard, text, lead, doubt, is_mentioned=False, fit=150):
    return Candidate(heard, tuple(text.split()), lead, Opinion(-1, doubt, lead - 100, fit, 0, 1, 5, is_mentioned))


def test_a_place_is_dropped_where_an_absent_name_is_nearly_as_likely():
    place = candidate(POST_ROOM, "go to the post room", 100, 0)
    assert verdict([place, candidate(UNKNOWN_PLACE, "go to the most room", 50, 4)]) == POST_ROOM
    assert verdict([place, candidate(UNKNOWN_PLACE, "go to the most room", 50, 1)]) == NOTHING
    assert verdict([place, candidate(UNKNOWN_PLACE, "go to the moon room", 50, 1, fit=90)]) == POST_ROOM


def test_places_that_sound_the_same_are_not_parted_by_their_spelling():
    place, other = candidate(POST_ROOM, "go to the post room", 100, 0), Heard("go", "poste room")
    assert verdict([place, candidate(other, "go to the poste room", 100, 20)]) == NOTHING


def test_a_place_is_dropped_where_whisper_is_sure_that_it_was_only_mentioned():
    assert verdict([candidate(POST_ROOM, "i'm going to the post room", 100, 4)]) == POST_ROOM
    assert verdict([candidate(POST_ROOM, "i'm going to the post room", 100, 4, is_mentioned=True)]) == NOTHING
