"""The slow stages. They yield the processor to the hazard path, which waits for none of them."""

import math
import time
from collections import deque
from typing import TYPE_CHECKING

from device.daemon.board import Job
from device.daemon.memory import give_back_memory, let_go_of_files
from device.daemon.post import COMPILING_S, IDLE_S, OPENING_S, Post, log
from device.dialogue.messages import Dictated, Undone
from firmware_bridge.audio import Sound
from firmware_bridge.readings import Heard

if TYPE_CHECKING:
    from device.voice.whisper import Whisper

WORKING_S = 10.0
UNLOAD_VOICE_S = 5.0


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
    let_go_of_files()
    while post.carry_on():
        post.worked()
        for request in post.receive()[-1:]:  # any earlier one is stale
            post.carry_on(WORKING_S)
            post.send(Job.ENGINE, (time.monotonic_ns(), [result := locator.locate(request)]))
            post.carry_on(OPENING_S)  # another site may have to be read
            if scout and (folder := scout.consider(request, result)):
                post.send(Job.SUPERVISOR, folder)
            give_back_memory()


def run_spotter(post: Post) -> None:
    from device.people.spotter import Spotter

    post.carry_on(OPENING_S)
    spotter = Spotter()
    give_back_memory()
    let_go_of_files()
    while post.carry_on():
        post.worked()
        for request in post.receive()[-1:]:
            post.carry_on(WORKING_S)
            post.send(Job.ENGINE, (time.monotonic_ns(), [spotter.spot(request)]))


def run_recogniser(post: Post) -> None:
    """It takes dictation too, since Whisper is already in its memory."""
    from device.voice.early import Early
    from device.voice.recogniser import Recogniser
    from device.voice.sphinx import Sphinx
    from device.voice.whisper_files import installed_whisper

    post.carry_on(COMPILING_S)
    post.board.is_hearing = True
    recogniser = Recogniser(post.device.site.places if post.device.site else ())
    early, whisper = Early(recogniser.hear), installed_whisper() if isinstance(recogniser.listener, Sphinx) else None
    give_back_memory()
    let_go_of_files()
    while post.carry_on():
        post.worked()
        post.board.is_hearing = bool(messages := post.receive())
        if whisper:
            _take_turns(post, whisper)
        for kind, sound in ([each for each in messages if each[0] != "so_far"] or messages)[-1:]:
            post.carry_on(OPENING_S if kind == "listening_long" else WORKING_S)
            if kind == "so_far":
                early.so_far(sound.samples)
                continue
            if kind == "listening":
                heard = early.hear(sound.samples)
                report: Heard | Dictated | Undone = Heard(sound.t_ns, heard.intent, heard.place, heard.choices)
            else:
                report = _dictated(post, sound)
            post.board.is_hearing = False  # the answer may need the voice
            post.send(Job.ENGINE, (time.monotonic_ns(), [report]))
            give_back_memory()


def _take_turns(post: Post, whisper: "Whisper") -> None:
    """Whisper gives way to the voice and the clerk. It is back when they end, or as soon as Talk is pressed."""
    board = post.board
    is_wanted = board.is_hearing or not (board.is_clerk_busy or board.is_voice_loaded)
    if whisper.is_loaded != is_wanted:
        post.carry_on(WORKING_S)
        (whisper.load if is_wanted else whisper.unload)()
        give_back_memory()
        let_go_of_files()


def _dictated(post: Post, sound: Sound) -> Dictated | Undone:
    from device.dialogue.clerk import take_dictation
    from device.surveying.naming import take_name

    if post.device.config.recording.survey:
        return take_name(sound.t_ns, sound.samples)
    assert post.device.site
    return take_dictation(sound.t_ns, sound.samples, post.device.site)


def run_synthesiser(post: Post) -> None:
    """Renders what the sound process asks for, and between times what is not yet on disk, such as a new site's names.

    It returns when it is idle or another needs the room: a fresh process gives back the memory that the voice took.
    """
    from device.daemon.kept import recalled
    from device.daemon.phrasebook import Phrase, Wanted
    from device.daemon.vocabulary import phrases
    from device.output.voice import Voice

    board, site = post.board, post.device.site
    board.is_voice_loaded = False
    voice = Voice(post.device.state.voice, post.device.state.phrases)
    unchecked, unload_s = deque(phrases(site, recalled(post.device)[0])), math.inf
    while post.carry_on() and time.monotonic() < unload_s:
        post.worked()
        is_crowded = board.is_clerk_busy or board.is_hearing
        if is_crowded and board.is_voice_loaded:
            return
        has_spare_time = bool(unchecked) and board.has_greeted and not is_crowded
        messages = post.receive(0 if has_spare_time else IDLE_S)
        for kept in [message for message in messages if not isinstance(message, Wanted)][-1:]:
            unchecked = deque(phrases(site, kept))
        wanted = asked = list(dict.fromkeys(message for message in messages if isinstance(message, Wanted)))
        if has_spare_time and not asked:
            wanted = [Wanted(text, True) for text in [unchecked.popleft()] if voice.stored(text) is None]
        for one in wanted:
            post.carry_on(OPENING_S)
            board.is_voice_loaded = True
            if asked:
                post.send(Job.SOUND, Phrase(one.text, voice.speak(one.text)))
            try:
                voice.render_ahead([one.text] if one.may_be_stored else [])
            except OSError as error:
                log.error("phrases cannot be stored: %s", error)
                unchecked.clear()
            give_back_memory()
            unload_s = time.monotonic() + UNLOAD_VOICE_S
