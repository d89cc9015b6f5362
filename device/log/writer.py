"""Recording a walk."""

import os
from pathlib import Path
from typing import Self

from mcap.writer import IndexType, Writer

from device.geometry import Transform
from device.log.codec import encode
from device.log.header import RECORD_NAME, LogHeader, header_record
from device.log.topics import Item, LoggedPose, PoseName, schema_of

CHUNK_NS = 500_000_000
CHUNK_BYTES = 2_000_000


class LogWriter:
    """Items are read back in the order in which they were written. A power cut loses only the unfinished chunk.

    `durable` waits for the disk after each chunk, which a device needs and a simulation does not.
    """

    def __init__(self, path: Path, header: LogHeader, durable: bool = False) -> None:
        self._file, self._durable = path.open("wb"), durable
        # Chunks are ended here, and never by the library, so that each holds whole items.
        self._writer = Writer(self._file, chunk_size=2**62, index_types=IndexType.ALL)
        self._channels: dict[str, int] = {}
        self._schemas: dict[str, int] = {}
        self._items = self._now_ns = self._chunk_bytes = self._chunk_start_ns = 0
        self._writer.start(library="handrail")
        self._writer.add_metadata(RECORD_NAME, header_record(header))
        self.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def size_bytes(self) -> int:
        """Of the finished chunks."""
        return self._file.tell()

    def write(self, item: Item) -> None:
        messages = list(encode(item))
        self._items += 1
        for topic, t_ns, data in messages:
            # The log time never runs backwards, so a viewer that sorts by it sees the order of arrival.
            self._now_ns = max(self._now_ns, t_ns)
            self._writer.add_message(self._channel(topic), self._now_ns, data, max(t_ns, 0), self._items % 2**32)
            self._chunk_bytes += len(data)
        if self._now_ns - self._chunk_start_ns >= CHUNK_NS or self._chunk_bytes >= CHUNK_BYTES:
            self.flush()

    def write_pose(self, name: PoseName, t_ns: int, site_from_camera: Transform) -> None:
        self.write(LoggedPose(name, t_ns, site_from_camera))

    def flush(self) -> None:
        self._writer.flush()
        self._chunk_start_ns, self._chunk_bytes = self._now_ns, 0
        self._sync()

    def close(self) -> None:
        if not self._file.closed:
            with self._file:
                self._writer.finish()
                self._sync()

    def _sync(self) -> None:
        self._file.flush()
        if self._durable:
            os.fsync(self._file.fileno())

    def _channel(self, topic: str) -> int:
        if topic not in self._channels:
            schema = schema_of(topic)
            if schema.name not in self._schemas:
                self._schemas[schema.name] = self._writer.register_schema(schema.name, schema.encoding, schema.data)
            self._channels[topic] = self._writer.register_channel(
                topic, schema.message_encoding, self._schemas[schema.name]
            )
        return self._channels[topic]
