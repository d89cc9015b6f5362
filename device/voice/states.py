"""The states that a word's sound passes through, and how well each fits each frame."""

from collections.abc import Iterable
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from device.voice.model_files import ALONE, FIRST, INSIDE, LAST, SHAPE, SPARE_PHONE, read_definition, read_weights

PAUSE_ODDS = 0.5  # that the neighbour is a pause
ANY = -1  # the neighbour of a word's first or last phone


class States:
    """Name every pronunciation with `of`, then `finish`; only the states in use are ever scored."""

    def __init__(self) -> None:
        self._model = read_definition()
        self._phones = {name: number for number, name in enumerate(self._model.phones)}
        self.spoken_phones = [name for name in self._phones if name.isalpha() and name != "SIL"]
        self._numbers: dict[tuple[int, bytes], int] = {}
        self._of_phone = cache(self._phone_states)

    def of(self, *pronunciations: str) -> list[int]:
        """Of one word, or of several that are run together."""
        words = [[self._phones[name] for name in word.split()] for word in pronunciations]
        phones = [ANY, *chain(*words), ANY]
        places = chain(*([FIRST, *[INSIDE] * (len(word) - 2), LAST] if len(word) > 1 else [ALONE] for word in words))
        return [state for at, place in enumerate(places) for state in self._of_phone(place, *phones[at : at + 3])]

    def plain(self, name: str) -> list[int]:
        phone = self._phones[name]
        return self._numbered(phone, self._model.plain[phone, None])

    def pauses(self) -> list[int]:
        return [*self.plain("SIL"), *self.plain(self._model.phones[SPARE_PHONE])]

    def finish(self) -> "Scorer":
        weights, keys = read_weights(), list(self._numbers)
        phones = np.array([phone for phone, _ in keys])
        mixed = [weights[np.frombuffer(senones, np.int16)].mean(0) for _, senones in keys]
        groups = [np.flatnonzero(phones == phone) for phone in range(len(self._phones))]
        blocks = {phone: np.stack([mixed[at] for at in group], -1) for phone, group in enumerate(groups) if len(group)}
        return Scorer(blocks, np.argsort(np.concatenate(groups)).astype(np.uint32))

    def _phone_states(self, place: int, before: int, phone: int, after: int) -> list[int]:
        """At a word's edge the senones of every neighbour are mixed, so a word is the same wherever it stands."""
        context = tuple(slice(None) if neighbour == ANY else neighbour for neighbour in (before, after))
        for table in (self._model.in_context[place, phone][None], self._model.in_context[:, phone]):
            senones = table[:, *context].reshape(-1, 3)
            if len(senones := senones[senones[:, 0] >= 0]):
                return self._numbered(phone, self._favouring_pauses(senones, place, before, phone, after))
        return self._numbered(phone, self._model.plain[phone, None])

    def _favouring_pauses(self, senones: NDArray[np.int16], place: int, *phones: int) -> NDArray[np.int16]:
        """A pause is only one neighbour of 42, but the commonest."""
        before, phone, after = (self._phones["SIL"] if phone == ANY else phone for phone in phones)
        paused = self._model.in_context[place, phone, before, after]
        return np.vstack([senones, np.tile(paused, (round(PAUSE_ODDS * len(senones)) if paused[0] >= 0 else 0, 1))])

    def _numbered(self, phone: int, senones: NDArray[np.int16]) -> list[int]:
        return [self._numbers.setdefault((phone, np.sort(third).tobytes()), len(self._numbers)) for third in senones.T]


class Scorer:
    def __init__(self, weights: dict[int, NDArray[np.float32]], columns: NDArray[np.uint32]) -> None:
        self._weights = weights  # for each phone, by stream, Gaussian and state
        self.columns = columns  # where each state is among the fits

    def fits(self, densities: Iterable[NDArray[np.float32]]) -> NDArray[np.float32]:
        """Log likelihoods by frame and column, from all of the Gaussians: in noise, the best few say too little."""
        ends = np.cumsum([weights.shape[-1] for weights in self._weights.values()])
        streams = iter(densities)
        for stream in range(SHAPE[1]):
            density = next(streams)
            if not stream:
                fits = np.ones((ends[-1], len(density)), np.float32)  # the search reads a few columns from end to end
            for end, (phone, weights) in zip(ends, self._weights.items(), strict=True):
                fits[end - weights.shape[-1] : end] *= weights[stream].T @ density[:, phone].T
            del density  # before the next is made, as each takes 2 MB for a second of speech
        return np.log(fits, out=fits).T
