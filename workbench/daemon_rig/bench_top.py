"""A state folder, the virtual parts, and the daemon running on them."""

import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec

from device.daemon.config import Config, Recording, State
from device.daemon.mailbox import Mailbox
from device.output.voice import fetch_voice
from device.settings import Settings
from device.threads import ONE_THREAD
from firmware_bridge.driver import Driver
from firmware_bridge.hardware import Hardware
from workbench.daemon_rig.memory import children_of
from workbench.daemon_rig.wiring import WIRES, Switches
from workbench.virtual_hardware.pod import VirtualPod
from workbench.virtual_hardware.sound import NullSink

NO_NETWORK = ("unshare", "--map-root-user", "--net")


class BenchTop(Driver):
    """`folder` must be empty, with a short path. Phrases are kept with the voice, so they are rendered only once."""

    def __init__(self, folder: Path, site: Path, wearer: Settings, recording: Recording) -> None:
        self.folder, self.state, self.switches = folder, State(folder / "state"), Switches(folder)
        self.state.sites.mkdir(parents=True)
        (self.state.sites / "building").symlink_to(site.resolve())
        self.state.voice.symlink_to(fetch_voice().resolve())
        with ExitStack() as stack:
            self.pod, self.headset = stack.enter_context(VirtualPod(folder)), stack.enter_context(NullSink(folder))
            self.wires = {name: Mailbox() for name in WIRES}
            for wire in self.wires.values():
                stack.callback(wire.close)
            self._parts = stack.pop_all()
        config = Config(wearer=wearer, hardware=Hardware(pod_port=self.pod.port, speaker="pulse"), recording=recording)
        self.state.settings.write_bytes(msgspec.toml.encode(config))
        self.daemon: subprocess.Popen[bytes] | None = None
        self.started_ns = 0

    def start(self, under: Sequence[str] = (), **environment: str) -> None:
        self._kill()
        descriptors = [descriptor for wire in self.wires.values() for descriptor in wire.descriptors]
        command = [*under, sys.executable, "-m", "workbench.daemon_rig.device", *map(str, (self.folder, *descriptors))]
        self.started_ns = time.monotonic_ns()
        with (self.folder / "journal").open("ab") as journal:
            self.daemon = subprocess.Popen(
                command,
                env={**os.environ, **ONE_THREAD, **self.headset.environment, **environment},
                pass_fds=descriptors,
                stderr=journal,
                process_group=0,
            )

    @property
    def journal(self) -> str:
        return re.sub(r"ALSA lib .*\n", "", (self.folder / "journal").read_text(errors="replace"))

    def processes(self) -> dict[str, int]:
        """Each job's process id."""
        assert self.daemon
        found = {"supervisor": self.daemon.pid}
        for pid in children_of(self.daemon.pid):
            with suppress(OSError):
                found[Path(f"/proc/{pid}/comm").read_text().strip().removeprefix("hr-")] = pid
        return found

    def close(self) -> None:
        self._kill()
        self._parts.close()

    def _kill(self) -> None:
        if self.daemon:
            with suppress(ProcessLookupError):
                os.killpg(self.daemon.pid, signal.SIGKILL)
            self.daemon.wait()
            self.daemon = None
