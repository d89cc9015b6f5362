from device.cues.table import make_cue
from device.dialogue.last_words import LastWords
from firmware_bridge.readings import SECOND_NS


def test_the_distance_to_stairs_is_repeated_only_while_it_is_fresh():
    last = LastWords()
    last.overhear(cue := make_cue("at_stairs_down", 0, distance="2 metres"))
    assert [again.text for again in last.again(5 * SECOND_NS)] == [cue.text]
    assert last.again(10 * SECOND_NS) == []
