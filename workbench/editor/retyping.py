"""Changing entries in site.toml's text where they stand. Every other line, and every comment line, stays as typed."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import tomlkit

from device.site.description import FILE_NAME, Description, typed_values
from firmware_bridge.errors import InputError

# Multi-line strings and comments are matched too, so that a header inside one is passed over.
HEADER = re.compile(
    r'^[ \t]*\[\[[ \t]*["\']?(?P<table>\w+)["\']?[ \t]*\]\]'
    r'|"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?\'{3,5}|"(?:\\.|[^"\\\n])*"|\'[^\'\n]*\'|#[^\n]*',
    re.MULTILINE | re.DOTALL,
)


@dataclass(frozen=True, slots=True)
class Change:
    """Without `old` it adds an entry, and without `new` it removes one."""

    table: str
    old: Any = None
    new: Any = None


def retyped(text: str, description: Description, changes: Sequence[Change], name: str | None = None) -> str:
    """`description` is what `text` says."""
    headers = [match for match in HEADER.finditer(text) if match["table"]]
    edges = [0, *(header.start() for header in headers), len(text)]
    blocks = [text[start:end] for start, end in pairwise(edges)]
    block_numbers = defaultdict(list)
    for table in {change.table for change in changes}:
        numbers = [number for number, header in enumerate(headers, 1) if header["table"] == table]
        if len(numbers) != len(entries := getattr(description, table)):
            raise InputError(
                f"{FILE_NAME} lists its {table} on one line; give each its own [[{table}]] to edit them here"
            )
        for entry, number in zip(entries, numbers, strict=True):
            block_numbers[table, entry].append(number)
    for change in (change for change in changes if change.old != change.new):
        if change.old is None:
            values = typed_values(change.new).items()
            blocks.append(f"\n[[{change.table}]]\n" + "".join(f"{key} = {value}\n" for key, value in values))
        else:
            number = block_numbers[change.table, change.old].pop()
            blocks[number] = _changed(blocks[number], change) if change.new else _comments(blocks[number])
    if name not in (None, description.name):
        head = tomlkit.parse(blocks[0])
        head["name"] = name
        blocks[0] = head.as_string()
    return "".join(block if block.endswith("\n") else f"{block}\n" for block in blocks if block)


def _changed(block: str, change: Change) -> str:
    header, _, body = block.partition("\n")
    table, was, now = tomlkit.parse(body), typed_values(change.old), typed_values(change.new)
    for key in was.keys() - now.keys():
        del table[key]
    added = ""
    for key, value in now.items():
        if key not in table:
            added += f"{key} = {value}\n"
        elif getattr(change.old, key) != getattr(change.new, key):
            table[key] = tomlkit.value(value)
    # What follows the last value belongs to the next entry.
    body = table.as_string().removesuffix("\n") + "\n"
    last = max(number for number, (key, _) in enumerate(table.body) if key)
    after = "".join(item.as_string() for _, item in table.body[last + 1 :])
    after = after.removesuffix("\n") + "\n" if after else ""
    return f"{header}\n{body.removesuffix(after)}{added}{after}"


def _comments(block: str) -> str:
    lines = [item.as_string() for key, item in tomlkit.parse(block.partition("\n")[2]).body if key is None]
    return "".join(lines).lstrip("\n")
