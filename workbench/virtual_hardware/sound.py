"""A headset made of a private PulseAudio server with a null sink. Its microphone hears what it plays."""

import os
import subprocess
import time
from pathlib import Path

from firmware_bridge.driver import Driver
from firmware_bridge.errors import InputError

STARTING_S = 10


class NullSink(Driver):
    """A process with `environment` added to its own finds it as the sound device "pulse"."""

    def __init__(self, folder: Path) -> None:
        self._home = folder / "pulse"
        self._home.mkdir(mode=0o700, exist_ok=True)
        self._socket = self._home / "socket"
        self.environment = {"PULSE_SERVER": f"unix:{self._socket}", "PULSE_COOKIE": str(self._home / "cookie")}
        self._server: subprocess.Popen[bytes] | None = None
        self.plug()

    def plug(self) -> None:
        if self._server:
            return
        command = ["pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm"]
        command += [
            "--realtime=no",
            "--high-priority=no",
            "-L",
            "module-null-sink sink_name=ear rate=48000 norewinds=1",
        ]
        command += ["-L", f"module-native-protocol-unix socket='{self._socket}' auth-anonymous=1"]
        private = {"PATH": os.environ["PATH"], "HOME": str(self._home), "XDG_RUNTIME_DIR": str(self._home)}
        self._server = subprocess.Popen(command, env=private, stderr=subprocess.DEVNULL)
        deadline = time.monotonic() + STARTING_S
        while not self._socket.exists():
            if self._server.poll() is not None or time.monotonic() > deadline:
                self.unplug()
                raise InputError("PulseAudio did not start; install the packages of packages/test.txt")
            time.sleep(0.01)

    def unplug(self) -> None:
        if self._server:
            self._server.kill()
            self._server.wait()
        self._server = None
        self._socket.unlink(missing_ok=True)

    def close(self) -> None:
        self.unplug()
