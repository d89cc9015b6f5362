"""The slow stages. They yield the processor to the hazard path, which waits for none of them."""

import math
import time
from collections import deque

from device.daemon.board import Job
from device.daemon.memory import give_back_memory
from device.daemon.post import COMPILING_S, IDLE_S, OPENING_S, Post, log
from firmware_bridge.readings import Heard

WORKING_S = 10.0
UNLOAD_VOICE_S = 20.0


def run_locator(post: Post) -> None:
    from device.daemon.rehearsal import rehearse_locator
    from device.fusion.scout import Scout
    from device.rooms.classifier import camera_stage

    post.carry_on(COMPILING_S)
    assert post.device.site
    locator = camera_stage(post.device.site)
    rehearse_locator(locator)
    others = [folder for folder in post.device.sites if folder != post.device.site_folder]
    scout = Scout(others) if others else None
    give_back_memory()
    while post.carry_on():
        post.worked()
        for request in post.receive()[-1:]:  # any earlier one is stale
            post.carry_on(WORKING_S)
            post.send(Job.ENGINE, (time.monotonic_ns(), [result := locator.locate(request)]))
            post.carry_on(OPENING_S)  # another site may have to be read
            if scout and (folder := scout.consider(request, result)):
                post.send(Job.SUPERVISOR, folder)
            give_back_memory()


def run_recogniser(post: Post) -> None:
    from device.voice.recogniser import Recogniser

    post.carry_on(COMPILING_S)
    recogniser = Recogniser(post.device.site.places if post.device.site else ())
    give_back_memory()
    while post.carry_on():
        post.worked()
        for utterance in post.receive()[-1:]:
            post.carry_on(WORKING_S)
            heard = recogniser.hear(utterance.samples)
            post.send(
                Job.ENGINE, (time.monotonic_ns(), [Heard(utterance.t_ns, heard.intent, heard.place, heard.choices)])
            )
            give_back_memory()


def run_synthesiser(post: Post) -> None:
    """Renders what the sound process asks for, and between times what is not yet on disk, such as a new site's names.

    It returns once it has been idle for a while: a fresh process gives back the memory that the voice took.
    """
    from device.daemon.kept import recalled
    from device.daemon.phrasebook import Phrase, Wanted
    from device.daemon.vocabulary import phrases
    from device.output.voice import Voice

    board, site = post.board, post.device.site
    voice = Voice(post.device.state.voice, post.device.state.phrases)
    unchecked, unload_s = deque(phrases(site, recalled(post.device)[0])), math.inf
    while post.carry_on() and time.monotonic() < unload_s and not (board.is_clerk_busy and unload_s < math.inf):
        post.worked()
        has_spare_time = bool(unchecked) and board.has_greeted and not board.is_clerk_busy
        messages = post.receive(0 if has_spare_time else IDLE_S)
        for kept in [message for message in messages if not isinstance(message, Wanted)][-1:]:
            unchecked = deque(phrases(site, kept))
        wanted = asked = list(dict.fromkeys(message for message in messages if isinstance(message, Wanted)))
        if has_spare_time and not asked:
            wanted = [Wanted(text, True) for text in [unchecked.popleft()] if voice.stored(text) is None]
        for one in wanted:
            post.carry_on(OPENING_S)
            if asked:
                post.send(Job.SOUND, Phrase(one.text, voice.speak(one.text)))
            try:
                voice.render_ahead([one.text] if one.may_be_stored else [])
            except OSError as error:
                log.error("phrases cannot be stored: %s", error)
                unchecked.clear()
            give_back_memory()
            unload_s = time.monotonic() + UNLOAD_VOICE_S
