"""Reading a log from the front, a chunk at a time, so that it needs no index and no ending."""

import struct
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path

import msgspec
from google.protobuf.message import DecodeError
from mcap.exceptions import McapError
from mcap.records import Channel, Chunk, McapRecord, Message, Metadata, Statistics
from mcap.stream_reader import StreamReader, breakup_chunk
from zstandard import ZstdError

from device.log.codec import decode
from device.log.header import RECORD_NAME, LogHeader, parse_header
from device.log.topics import Item
from firmware_bridge.errors import InputError

LARGEST_RECORD_BYTES = 64_000_000
# What the MCAP library raises on a torn or overwritten record; a length in one can be any number.
_TORN = (McapError, ZstdError, struct.error, ValueError, MemoryError, OverflowError)


class Log:
    """Iterate it for the items. After that, `complete` says whether it ended properly, or was cut or damaged."""

    def __init__(self, path: Path) -> None:
        self.path, self.complete = path, False
        self.header = self._header()

    def __iter__(self) -> Iterator[Item]:
        topics: dict[int, str] = {}
        count = last = 0
        for record in self._records():
            if isinstance(record, Statistics):
                self.complete = record.message_count == count
            elif isinstance(record, Chunk):
                if (inside := _unpacked(record)) is None:
                    return
                topics |= {channel.id: channel.topic for channel in inside if isinstance(channel, Channel)}
                if messages := [message for message in inside if isinstance(message, Message)]:
                    if messages[0].sequence != (last + 1) % 2**32:  # a chunk is missing, and replay must not skip it
                        return
                    count, last = count + len(messages), messages[-1].sequence
                    yield from self._items(messages, topics)

    def _header(self) -> LogHeader:
        for record in islice(self._records(), 2):
            if isinstance(record, Metadata) and record.name == RECORD_NAME:
                return parse_header(record.metadata, self.path)
        raise InputError(f"{self.path} is not a Handrail log; record one, or make one with `handrail log assemble`")

    def _records(self) -> Iterator[McapRecord]:
        with self.path.open("rb") as file:
            try:
                yield from StreamReader(file, emit_chunks=True, record_size_limit=LARGEST_RECORD_BYTES).records
            except _TORN:
                return

    def _items(self, messages: list[Message], topics: dict[int, str]) -> Iterator[Item]:
        for number, parts in groupby(messages, lambda message: message.sequence):
            by_topic: dict[str, list[bytes]] = {}
            try:
                for message in parts:
                    by_topic.setdefault(topics[message.channel_id], []).append(message.data)
                item = decode(by_topic)
            except (KeyError, ValueError, DecodeError, msgspec.MsgspecError) as error:
                raise InputError(
                    f"{self.path}: item {number} is malformed ({error}); use the log as recorded"
                ) from None
            if item is not None:
                yield item


def read_log(path: Path) -> Log:
    return Log(path)


def _unpacked(chunk: Chunk) -> list[McapRecord] | None:
    try:
        return breakup_chunk(chunk, validate_crc=True) if chunk.uncompressed_size <= LARGEST_RECORD_BYTES else None
    except _TORN:
        return None
