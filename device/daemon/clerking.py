"""The clerk's process: signs, directions, objects, and storing what the wearer has chosen."""

import time

from device.daemon.board import Job
from device.daemon.kept import keep
from device.daemon.memory import give_back_memory
from device.daemon.post import OPENING_S, Post, log
from device.dialogue import clerk
from device.dialogue.messages import FindObjects, Follow, Kept, ReadSigns, Report, Undone


def run_clerk(post: Post) -> None:
    """It returns after any slow errand: a fresh process gives back the memory that the errand took."""
    post.board.is_clerk_busy = False
    while post.carry_on():
        post.worked()
        errands = post.receive()
        _store(post, errands)
        slow = {type(errand): errand for errand in errands if not isinstance(errand, Kept)}  # the latest of each
        if search := slow.pop(FindObjects, None):  # it is small and quick, so nothing need make room for it
            post.carry_on(OPENING_S)
            _report(post, clerk.find_objects(search))
            give_back_memory()
        if slow:
            post.board.is_clerk_busy = True
            for errand in slow.values():
                post.carry_on(OPENING_S)
                _report(post, _done(post, errand))
            return
    _store(post, post.receive(0))


def _store(post: Post, errands: list) -> None:
    for kept in [errand for errand in errands if isinstance(errand, Kept)][-1:]:
        post.carry_on(OPENING_S)
        try:
            keep(post.device, kept)
        except OSError as error:
            log.error("the wearer's choices cannot be stored: %s", error)
            _report(post, Undone(time.monotonic_ns(), "not_kept"))


def _done(post: Post, errand: ReadSigns | Follow) -> Report:
    site = post.device.site
    if isinstance(errand, ReadSigns):
        return clerk.read_signs(errand, site)
    assert site
    return clerk.follow(errand, site)


def _report(post: Post, report: Report) -> None:
    post.send(Job.ENGINE, (time.monotonic_ns(), [report]))
