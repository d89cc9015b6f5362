from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.rooms.scores import room_scores, segment_f1, segments


def test_flicker_costs_segments_far_more_than_frames():
    truth = ["hall"] * 50 + ["kitchen"] * 50
    answers = ["kitchen" if index == 25 else room for index, room in enumerate(truth)]
    assert room_scores([(truth, truth)]) == (1, 1)
    assert room_scores([(truth, answers)]) == pytest.approx((0.99, (2 * 0.5 / 3 + 2 / 3) / 2), abs=1e-3)


def test_no_answer_is_a_miss_even_outside_the_rooms_and_walks_weigh_alike():
    assert room_scores([([""] * 4, [None] * 4)]) == (0, 0)
    assert room_scores([([""] * 4, [None, None, "", ""]), (["a"] * 90, ["a"] * 90)]) == pytest.approx((5 / 6, 0.75))


@given(st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from("ab")), min_size=1, max_size=9))
def test_segment_f1_is_the_mean_over_every_bar(pairs):
    truth, answers = zip(*pairs, strict=True)
    room = truth[0]
    few, many = sorted(
        ([set(range(*ends)) for label, *ends in segments(labels) if label == room] for labels in (truth, answers)),
        key=len,
    )
    pairings = ([len(a & b) / len(a | b) for a, b in zip(few, order, strict=False)] for order in permutations(many))
    jaccard = np.array(max(pairings, key=sum))
    swept = np.mean([2 * (jaccard >= bar).sum() / (len(few) + len(many)) for bar in np.linspace(0, 1, 500)])
    assert segment_f1(truth, answers, room) == pytest.approx(swept, abs=0.005)
