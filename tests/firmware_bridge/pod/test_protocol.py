import random

from hypothesis import given, settings
from hypothesis import strategies as st

from firmware_bridge.pod.protocol import FRAME_BYTES, SYNC, Frame, FrameParser, encode

counts = st.sampled_from([0x5AA5, -0x5AA6, 0]) | st.integers(-32768, 32767)  # some look like the start of a frame
frames = st.builds(
    Frame, st.integers(0, 2), st.integers(0, 65535), st.integers(0, 2**32 - 1), st.tuples(*[counts] * 6), st.just(1)
)
junk = st.lists(st.sampled_from([SYNC, SYNC[:1]]) | st.binary(max_size=30), max_size=4).map(b"".join)


def parse(stream, piece):
    parser = FrameParser()
    return [frame for at in range(0, len(stream), piece) for frame in parser.feed(stream[at : at + piece])]


def test_the_documented_frame():
    frame = Frame(1, 2, 1_000_000, (0, 0, 2049, -1, 0, 1))
    assert encode(frame).hex(" ") == "a5 5a 11 02 00 40 42 0f 00 00 00 00 00 01 08 ff ff 00 00 01 00 34 aa"


@settings(max_examples=200)
@given(st.lists(st.tuples(junk, frames), max_size=8), st.integers(1, 80))
def test_every_whole_frame_is_found_among_junk_however_it_is_cut(parts, piece):
    assert parse(b"".join(noise + encode(frame) for noise, frame in parts), piece) == [frame for _, frame in parts]


@given(frames, frames, st.integers(1, FRAME_BYTES - 2))
def test_a_frame_cut_short_does_not_cost_the_next(first, second, kept):
    assert parse(encode(first)[:kept] + encode(second), 7)[-1:] == [second]


@given(frames, st.sets(st.integers(0, 8 * FRAME_BYTES - 1), min_size=1, max_size=3))
def test_up_to_three_flipped_bits_are_always_caught(frame, bits):
    damaged = int.from_bytes(encode(frame)) ^ sum(1 << bit for bit in bits)
    assert parse(damaged.to_bytes(FRAME_BYTES), 64) == []


def test_noise_gives_nothing_and_is_not_kept():
    parser = FrameParser()
    assert parser.feed(random.Random(0).randbytes(5_000_000) + SYNC * 5000) == []
    assert len(parser._held) < FRAME_BYTES
