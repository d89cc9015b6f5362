"""Hearing, beside PocketSphinx's own decoder with its general language model."""

from pathlib import Path
from tempfile import TemporaryDirectory

from pocketsphinx import Decoder

from device.voice.recogniser import Recogniser
from workbench.bench.measurement import Measurement, cpu_seconds
from workbench.hearing.corpus import Utterance, read_corpus
from workbench.hearing.score import GOAL_SNR_DB

SPEAKER, STRIDE = "flite:rms", 50


def measure(data: Path) -> list[Measurement]:
    corpus = read_corpus("held_out")
    with TemporaryDirectory() as cache:
        clips = [
            Utterance(SPEAKER, *each).samples(Path(cache), GOAL_SNR_DB) for each in list(corpus.sentences())[::STRIDE]
        ]
    recogniser, decoder = Recogniser(corpus.site(), use_vosk=False), Decoder(loglevel="FATAL")

    def dictate() -> None:
        for clip in clips:
            decoder.start_utt()
            decoder.process_raw(clip.tobytes(), full_utt=True)
            decoder.end_utt()

    ours_ms = 1000 * cpu_seconds(lambda: list(map(recogniser.hear, clips))) / len(clips)
    peer_ms = 1000 * cpu_seconds(dictate, repeats=1) / len(clips)
    source = f"{len(clips)} synthetic utterances in noise"
    return [Measurement("hear one utterance", source, "CPU ms", ours_ms, "PocketSphinx dictation", peer_ms)]
