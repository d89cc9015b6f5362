"""A bounded queue between processes, which survives the death of any of them.

Each message is one datagram on a socket pair, so none is ever half written and there is no lock to die holding.
"""

import os
import pickle
import select
import socket
from array import array
from typing import Any

DATAGRAM_BYTES = 8192  # the rest of a longer message travels in a memory file attached to it
QUEUE_BYTES = 212_992  # the most that Linux allows by default: over a second of readings


class Mailbox:
    def __init__(self, descriptors: tuple[int, int] | None = None) -> None:
        """`descriptors` are those of a mailbox that another program made."""
        if descriptors:
            self._slot, self._tray = (socket.socket(fileno=descriptor) for descriptor in descriptors)
        else:
            self._slot, self._tray = socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._slot.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, QUEUE_BYTES)
        self._slot.setblocking(False)
        self._tray.setblocking(False)

    @property
    def descriptors(self) -> tuple[int, int]:
        return self._slot.fileno(), self._tray.fileno()

    def send(self, message: object) -> bool:
        """It never waits. False means that the box is full, and the message was not sent."""
        data = memoryview(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
        try:
            if len(data) <= DATAGRAM_BYTES:
                self._slot.send(data)
                return True
            with os.fdopen(os.memfd_create("message"), "wb") as rest:
                rest.write(data[DATAGRAM_BYTES:])
                rest.seek(0)
                attached = (socket.SOL_SOCKET, socket.SCM_RIGHTS, array("i", [rest.fileno()]))
                self._slot.sendmsg([data[:DATAGRAM_BYTES]], [attached])
        except BlockingIOError:
            return False
        return True

    def receive(self, wait_s: float) -> list[Any]:
        """Everything that is there, after waiting at most `wait_s` for the first."""
        select.select([self._tray], [], [], max(wait_s, 0))
        messages: list[Any] = []
        while True:
            try:
                data, attached, *_ = socket.recv_fds(self._tray, DATAGRAM_BYTES, 1)
            except BlockingIOError:
                return messages
            for descriptor in attached:
                with os.fdopen(descriptor, "rb") as rest:
                    data += rest.read()
            messages.append(pickle.loads(data))

    def close(self) -> None:
        self._slot.close()
        self._tray.close()
