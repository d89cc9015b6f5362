"""The pieces of words that Whisper writes in."""

import re
from collections.abc import Sequence
from itertools import pairwise

Row = tuple[int, ...]

MARKERS = ("<|endoftext|>", "<|startofprev|>", "<|startoftranscript|>", "<|notimestamps|>")
MARKS = ",.?"
END, PREVIOUS, TRANSCRIBE, PUNCTUATION = 0, 1, (2, 3), [4, 5, 6]
RARE = 3  # tokens in a word
PIECE = re.compile(r"'(?:[stmd]|re|ve|ll)?| ?[a-z]+| ")  # no capitals or figures, so that a sentence has one spelling


class Tokens:
    def __init__(self, pieces: Sequence[str]) -> None:
        """The markers, the marks, and then the rest in their published order."""
        self.pieces = pieces
        self._numbers = {piece: token for token, piece in enumerate(pieces)}

    def of(self, text: str) -> Row:
        """Byte-pair encoding. The pair that merges first has the lowest token. Other scripts are left out."""
        row = []
        for word in re.findall(f"{PIECE.pattern}|[{MARKS}]", f" {text}"):
            pieces = list(word)
            while merges := [
                (self._numbers[a + b], at) for at, (a, b) in enumerate(pairwise(pieces)) if a + b in self._numbers
            ]:
                at = min(merges)[1]
                pieces[at : at + 2] = [pieces[at] + pieces[at + 1]]
            row += [self._numbers[piece] for piece in pieces]
        return tuple(row)

    def is_common(self, word: str) -> bool:
        return len(self.of(word.partition("'")[0])) < RARE

    def text(self, row: Row) -> str:
        return "".join(self.pieces[token] for token in row if token >= len(MARKERS)).strip()
