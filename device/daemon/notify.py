"""Telling systemd how the service is, as sd_notify(3) describes."""

import os
import socket
from contextlib import suppress


def notify(message: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager, suppress(OSError):
            abstract_or_path = "\0" + address[1:] if address.startswith("@") else address
            manager.sendto(message.encode(), socket.MSG_DONTWAIT, abstract_or_path)
