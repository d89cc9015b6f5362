import json
import shutil

import numpy as np
import pytest
import soundfile
from scipy.signal import resample_poly

from device.site.description import FILE_NAME, Description, FloorEntry, PlaceEntry, description_text
from firmware_bridge.errors import InputError
from workbench.hearing.sound_file import read_sound
from workbench.hearing.speakers import spoken


@pytest.fixture
def speech(tmp_path, monkeypatch):
    if not shutil.which("flite"):
        pytest.skip("install packages/hearing-test.txt")
    monkeypatch.setenv("HANDRAIL_VOSK", str(tmp_path / "absent"))
    return spoken("flite:rms", "Take me to the library.", tmp_path) / 40_000


def test_every_usual_format_gives_the_same_answer(handrail, speech, tmp_path):
    formats = [
        (8_000, "ULAW", [1]),
        (11_025, "PCM_U8", [1]),
        (16_000, "PCM_16", [0.02]),
        (44_100, "PCM_24", [1, -1]),
        (48_000, "FLOAT", [0, 1]),
        (96_000, "PCM_32", [0, 0, 1, 0, 0.5, 0.5]),
    ]
    for rate_hz, subtype, gains in formats:
        channels = np.outer(resample_poly(speech, rate_hz, 16_000), gains)
        soundfile.write(tmp_path / f"at {rate_hz}.wav", channels, rate_hz, subtype)
    soundfile.write(tmp_path / "empty.wav", [], 16_000)
    files = [*tmp_path.glob("at *"), tmp_path / "empty.wav"]
    result = handrail("hear", *files, "--places", 'kitchen, "Library, the", library,', "--json")
    assert list(map(json.loads, result.out.splitlines())) == [
        *[{"intent": "go", "place": "library"}] * len(formats),
        {"intent": None, "place": None},
    ]


def test_places_come_from_a_site(handrail, speech, tmp_path):
    places = (PlaceEntry("The Library", "ground", 0, 0), PlaceEntry("厨房", "ground", 1, 0))
    site = Description(1, "school", "survey-" + "0" * 16, (FloorEntry("ground", 0, "floor-1"),), places)
    (tmp_path / FILE_NAME).write_text(description_text(site), "utf-8")
    soundfile.write(tmp_path / "said.wav", speech, 16_000)
    result = handrail("hear", tmp_path / "said.wav", "--site", tmp_path)
    assert result.out.endswith("said.wav: go The Library\n")
    assert "'厨房' cannot be asked for by voice" in result.err


@pytest.mark.parametrize(
    ("samples", "rate_hz", "cause"),
    [
        (np.zeros(100), 4_000, "4000 Hz"),
        (np.zeros(31 * 8_000), 8_000, "over 30 s"),
        (np.zeros((100, 33)), 8_000, "33 channels"),
        (np.full(100, np.nan), 8_000, "not numbers"),
    ],
)
def test_sound_past_a_limit_is_refused(tmp_path, samples, rate_hz, cause):
    soundfile.write(tmp_path / "bad.wav", samples, rate_hz, "FLOAT")
    with pytest.raises(InputError, match=cause):
        read_sound(tmp_path / "bad.wav")


@pytest.mark.parametrize(("name", "cause"), [("notes.wav", "not readable sound"), ("absent.wav", "No such file")])
def test_a_bad_file_gives_one_line(handrail, tmp_path, name, cause):
    (tmp_path / "notes.wav").write_text("not sound")
    result = handrail("hear", tmp_path / name, "--places", "kitchen", "--json", "--no-vosk")
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err
