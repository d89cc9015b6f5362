"""Every way in which the rig can break a device, and what its wearer must then be told."""

import os
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from threading import Thread

from device.cues.table import make_cue
from device.daemon.board import Job
from device.daemon.thinking import TROUBLES
from device.health import EVERY_PART
from firmware_bridge.readings import SECOND_NS
from workbench.daemon_rig.live_walk import LiveWalk


@dataclass(frozen=True, slots=True)
class Fault:
    name: str
    cue: str
    begin: Callable[[], object]
    end: Callable[[], object] = lambda: None  # the daemon ends it by itself

    @property
    def recovery(self) -> str:
        if self.cue == "engine_lost":
            return "ready"
        part = next(part for part, faults in EVERY_PART.items() if self.cue in faults)
        return make_cue("recovered", 0, part=part).text


def part_faults(walk: LiveWalk) -> list[Fault]:
    top = walk.top

    def toggled(name: str, cue: str, set_to: Callable[[bool], object]) -> Fault:
        return Fault(name, cue, partial(set_to, True), partial(set_to, False))

    def simulated(fault: str, is_on: bool) -> None:
        walk.rig.fault = fault * is_on

    return [
        toggled("camera frozen", "camera_frozen", partial(simulated, "camera-frozen")),
        toggled("camera covered", "camera_covered", partial(simulated, "camera-covered")),
        toggled("camera unplugged", "camera_lost", partial(top.switches.__setitem__, "camera unplugged")),
        Fault("pod unplugged", "pod_lost", top.pod.unplug, top.pod.plug),
        toggled("pod garbled", "pod_garbled", partial(setattr, top.pod, "garbled")),
        toggled("I2C error", "vibration_lost", partial(top.switches.__setitem__, "i2c failing")),
        # The sound server takes a while to start, and the other parts must not wait for it.
        Fault("audio unplugged", "sound_lost", top.headset.unplug, lambda: Thread(target=top.headset.plug).start()),
    ]


def process_fault(walk: LiveWalk, job: Job, how: signal.Signals) -> Fault:
    """Only systemd can restart the supervisor, so one that is stopped is let go on again."""

    def send(number: signal.Signals) -> None:
        walk.until(lambda: job.title in walk.top.processes())  # the synthesiser restarts by itself
        os.kill(walk.top.processes()[job.title], number)

    name = f"{job.title} {'killed' if how is signal.SIGKILL else 'stopped'}"
    if job is Job.SUPERVISOR:
        return Fault(name, "supervisor_lost", partial(send, how), partial(send, signal.SIGCONT))
    return Fault(name, TROUBLES[job], partial(send, how))


def suffer(walk: LiveWalk, fault: Fault) -> float:
    """Seconds until the wearer began to be told. Returns once they have heard that it is over."""
    began_ns = time.monotonic_ns()
    fault.begin()
    # I2C carries several parts, and whichever is missed first is named first.
    named = walk.await_cue(fault.cue, began_ns)
    told_ns = min(told.t_ns for told in walk.told if told.t_ns > began_ns and told.cue.priority == named.cue.priority)
    fault.end()
    walk.await_cue(fault.recovery, began_ns, "sound")
    return (told_ns - began_ns) / SECOND_NS
