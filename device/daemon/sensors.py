"""The processes that read one part each and pass its readings to the engine."""

import time
from collections import deque
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from device.daemon.board import Job
from device.daemon.drivers import Sensor
from device.daemon.post import Post
from device.dialogue.gestures import LONGEST_COMMAND_S, LONGEST_DICTATION_S
from firmware_bridge.audio import MICROPHONE_RATE_HZ, Sound
from firmware_bridge.calibrated import Corrector
from firmware_bridge.readings import SECOND_NS, ButtonChange

if TYPE_CHECKING:
    from firmware_bridge.cameras.base import Camera

# People start to speak as they press, and let go as they finish.
BEFORE_LISTENING_NS, AFTER_LISTENING_NS = 65 * SECOND_NS // 100, 15 * SECOND_NS // 100
REMEMBERED_NS = SECOND_NS
SO_FAR_NS = SECOND_NS // 20  # how often the recogniser is shown a command that is still being said
LONGEST_S = {"listening": LONGEST_COMMAND_S + 1, "listening_long": LONGEST_DICTATION_S + 1}  # by the cue that began it


def run_sensor(post: Post) -> None:
    post.keep_open(getattr(post.device.drivers, post.job.title), partial(_relay, post))


def run_camera(post: Post) -> None:
    def use(camera: "Camera") -> None:
        post.board.needs_body_imu = not camera.has_imu
        _relay(post, camera)

    post.keep_open(post.device.drivers.camera, use)


def run_body(post: Post) -> None:
    while post.carry_on() and not post.board.needs_body_imu:
        post.worked()
        post.receive()
    run_sensor(post)


def run_microphone(post: Post) -> None:
    post.keep_open(post.device.drivers.microphone, partial(_listen, post))


def _relay(post: Post, sensor: Sensor) -> None:
    """What a full mailbox refuses is lost, except a button's release: without it, a tap would switch the device off."""
    correct, releases = Corrector(post.device.calibration), list[ButtonChange]()
    while post.carry_on():
        readings, releases = releases + correct(sensor.read()), []
        if readings and not post.send(Job.ENGINE, (time.monotonic_ns(), readings)):
            releases = [change for change in readings if isinstance(change, ButtonChange) and not change.pressed]
        post.worked()


def _listen(post: Post, microphone: Sensor) -> None:
    """Only what is said while the talk button is held leaves this process. The rest is forgotten within a second."""
    sounds: deque[Sound] = deque()
    start_ns = end_ns = None
    kind, shown_ns = "listening", 0
    while post.carry_on():
        sounds.extend(microphone.read())
        post.worked()
        for cue in post.receive(0):
            if cue.kind in LONGEST_S:
                kind, start_ns, end_ns = cue.kind, cue.t_ns - BEFORE_LISTENING_NS, None
            elif start_ns:
                end_ns = cue.t_ns + AFTER_LISTENING_NS
        now_ns, longest_s = time.monotonic_ns(), LONGEST_S[kind]
        if start_ns and now_ns - start_ns > longest_s * SECOND_NS + REMEMBERED_NS:
            start_ns = end_ns = None
        while sounds and sounds[0].t_ns < (start_ns or now_ns - REMEMBERED_NS):
            sounds.popleft()
        if not (start_ns and sounds):
            continue
        if not end_ns and kind == "listening" and now_ns >= shown_ns + SO_FAR_NS:
            post.send(Job.RECOGNISER, ("so_far", Sound(shown_ns := now_ns, _joined(sounds, longest_s))))
        elif end_ns and sounds[-1].t_ns >= end_ns:
            utterance = Sound(end_ns, _joined(sounds, longest_s))
            if not post.send(Job.RECOGNISER, (kind, utterance)):  # it is busy, and its mailbox is full
                continue
            if post.device.config.recording.sound:
                post.send(Job.RECORDER, [utterance])
            start_ns = end_ns = None


def _joined(sounds: deque[Sound], longest_s: float) -> np.ndarray:
    return np.concatenate([sound.samples for sound in sounds])[: round(longest_s * MICROPHONE_RATE_HZ)]
