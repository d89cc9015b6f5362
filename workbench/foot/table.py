"""Tables of numbers in text files, as loggers and spreadsheets save them, read a block at a time."""

import csv
import gzip
import io
import math
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import numpy as np

from device.geometry import Array
from firmware_bridge.errors import InputError

HEAD_CHARACTERS = 1 << 18  # the first numbers must come within these
BLOCK_LINES = 4096
DELIMITERS = ("\t", ";", "|", ",", " ")
MISSING = ("", "nan", "na", "n/a", "#n/a", "null", "none", "-")
MOST_DAMAGED_SHARE = 0.05
_CLOCK_TIME = re.compile(r"(\d+):(\d\d):(\d\d(?:\.\d+)?)")


class Table:
    """`headings` are the rows of words above the numbers, split into cells; titles and notes are among them."""

    def __init__(self, path: Path, fewest_columns: int) -> None:
        self.path = path
        with self._open() as text:
            lines = io.StringIO(text.read(HEAD_CHARACTERS)).readlines()
        self._first_line, self._delimiter = self._find_numbers(lines, fewest_columns)
        self.first_row = self._cells(lines[self._first_line])
        headings = (self._cells(line.lstrip("#%/")) for line in lines[: self._first_line])
        self.headings = [cells for cells in headings if any(cells)]
        self.damaged_lines = 0  # in the latest pass
        self.first_damage = ""

    def blocks(self, columns: Sequence[int]) -> Iterator[Array]:
        """These columns, with NaN for empty cells. Damaged lines are left out, unless there are too many."""
        self.damaged_lines, line_number, rows = 0, self._first_line + 1, 0
        with self._open() as text:
            lines = islice(text, self._first_line, None)
            while block := list(islice(lines, BLOCK_LINES)):
                values = self._parse(block, line_number, columns)
                line_number, rows = line_number + len(block), rows + len(values)
                if self.damaged_lines > 1 + MOST_DAMAGED_SHARE * rows:
                    raise InputError(
                        f"{self.path}, {self.first_damage}, and many more lines are like it; "
                        "save the file with plain numbers and the same columns in every line"
                    )
                if len(values):
                    yield values

    @contextmanager
    def _open(self) -> Iterator[io.TextIOWrapper]:
        raw = gzip.GzipFile(self.path) if self.path.suffix.lower() == ".gz" else self.path.open("rb")
        try:
            with io.TextIOWrapper(raw, "utf-8-sig", errors="replace") as text:
                yield text
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{self.path} is not a whole gzip file ({error}); copy it again") from None

    def _find_numbers(self, lines: list[str], fewest_columns: int) -> tuple[int, str]:
        for index, line in enumerate(lines):
            for self._delimiter in DELIMITERS:
                cells = [cell for cell in self._cells(line) if cell]
                numbers = sum(self._is_number(cell) for cell in cells)
                if numbers >= max(fewest_columns, len(cells) / 2) and not line.startswith(("#", "%", "//")):
                    return index, self._delimiter
        raise InputError(
            f"{self.path} has no rows of {fewest_columns} or more numbers; save it as CSV in UTF-8, a sample a line"
        )

    def _cells(self, line: str) -> list[str]:
        line = line.replace("\0", "\N{REPLACEMENT CHARACTER}")[: csv.field_size_limit() - 1]
        line = " ".join(line.split()) if self._delimiter == " " else line
        return [cell.strip() for cell in next(csv.reader([line], delimiter=self._delimiter, skipinitialspace=True))]

    def _parse(self, lines: list[str], line_number: int, columns: Sequence[int]) -> Array:
        plain = lines if self._delimiter == "," else [line.replace(",", ".") for line in lines]
        if any(line.strip() for line in plain):
            try:
                delimiter = None if self._delimiter == " " else self._delimiter
                return np.loadtxt(plain, delimiter=delimiter, usecols=columns, quotechar='"', comments=None, ndmin=2)
            except ValueError:
                pass  # some line needs a closer look
        rows = (self._parse_line(line, number, columns) for number, line in enumerate(lines, line_number))
        return np.array([row for row in rows if row]).reshape(-1, len(columns))

    def _parse_line(self, line: str, number: int, columns: Sequence[int]) -> list[float] | None:
        cells = self._cells(line)
        if not any(cells) or line.startswith(("#", "%", "//")) or cells in self.headings:
            return None
        try:
            return [self._number(cells[column]) for column in columns]
        except (ValueError, IndexError):
            if not self.damaged_lines:
                self.first_damage = f"line {number}: cannot read {line.strip()[:60]!r}"
            self.damaged_lines += 1
            return None

    def _is_number(self, cell: str) -> bool:
        try:
            return math.isfinite(self._number(cell))
        except ValueError:  # a number that we cannot read is no heading: its line is named as damaged
            return bool(re.fullmatch(r"\([\d.,]+\)|[\d.,]+-", cell))

    def _number(self, cell: str) -> float:
        """A cell's value. A date or a time of day gives seconds."""
        if cell.lower() in MISSING:
            return math.nan
        if self._delimiter == "," and re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell):
            raise ValueError("thousands or decimals")
        cell = cell.replace(",", ".").replace("\N{MINUS SIGN}", "-")
        if ":" not in cell:
            return float(cell)
        if parts := _CLOCK_TIME.fullmatch(cell):
            return 3600 * float(parts[1]) + 60 * float(parts[2]) + float(parts[3])
        moment = datetime.fromisoformat(cell)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
