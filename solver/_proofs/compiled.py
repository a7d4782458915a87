"""A lane of the compiled checker, which `referee.Piece` uses in place of `referee.Lane`.

This file owns the arrays, and the kernels of `port.py` take the steps. All else that a check needs,
such as the records, the mirrors and the ledger, is done by `referee.py` itself.
"""

import math
from typing import Any

import numpy as np

from .._kernels.bits import as_sets, as_words, from_words, words_for
from .port import State, follow, types
from .referee import (
    CORE,
    FORGET,
    MOST_CASES,
    MOST_LEMMAS,
    PROVE,
    TOO_MUCH,
    Choices,
    Piece,
    Refused,
    require,
)

# Past 2⁵³ costs are rounded. The bound for one solution takes fewer than 2·10⁴ roundings, each of a
# number that is at most twice the solution's cost. So it is too high by less than this fraction.
ROUNDING = 1e-11
_FIRST_ROOM = 256  # for lemmas


class CompiledLane:
    """Its public methods mean what those of `referee.Lane` do."""

    def __init__(self, piece: Piece) -> None:
        n, self._words = len(piece.w), words_for(len(piece.w))
        self.mirrors = self._loaded = b""  # the second are those that the kernels see
        self.room = math.inf
        # While it rests: each shortened array's full shape, and the rows that it has kept.
        self._at_rest: dict[str, Any] = {}
        kinds = types(self._words)
        self._status = status = np.zeros(1, kinds.status)[0]
        status["everything"] = as_words([(1 << n) - 1], self._words)[0]
        status["total"], status["lightest"], status["top"] = sum(piece.w), min(piece.w), -1
        status["unweighted"] = set(piece.w) == {1}
        vertices = np.zeros(n + 1, kinds.vertex)  # the last stands for a number out of range
        vertices["weight"][:n] = piece.w
        vertices["itself"][:n] = as_words([1 << v for v in range(n)], self._words)
        vertices["adjacent"][:n] = as_words(piece.adjacent, self._words)
        # A vertex accounts for at most three nested lemmas. Those of GROUP each list their parts.
        cases = min(MOST_CASES, 20 * n + 20) + 2
        self._state = State(
            status=status,
            vertices=vertices,
            cuts=np.zeros((2 * n + 1, n), np.int64),
            levels=np.zeros((2 * n + 1, n + 1), kinds.level),
            mirrors=np.zeros((0, n), np.uint8),
            start=np.zeros((n, 2), np.int64),
            order=np.zeros(n, np.int64),
            cases=np.empty(cases, kinds.case),
            terms=np.empty(n * (n + 64) // 2, kinds.term),
            proving=np.zeros(cases, kinds.proving),
            lemmas=np.empty(1, kinds.lemma),
            newest=np.zeros(1, np.int32),
        )

    def size(self) -> int:
        return sum(array.nbytes for array in self._state)

    def rest(self) -> None:
        """Keep only the rows that are in use. With 256 vertices, the whole arrays take 11 MB."""
        if self._at_rest:
            return
        state, status = self._state, self._status
        cases = np.arange(status["top"] + 1)
        rows = {
            "cuts": np.flatnonzero(state.cuts.any(axis=1)),
            "levels": np.flatnonzero(state.levels["members"][:, 0].any(axis=1)),
            "cases": cases,
            "terms": np.arange(state.cases["end"][cases].max(initial=0)),
            "proving": np.arange(status["depth"] + 1),
        }
        self._at_rest = {name: (getattr(state, name).shape, rows[name]) for name in rows}
        kept = {name: getattr(state, name)[rows[name]] for name in rows}
        self._state, self._loaded = state._replace(**kept, mirrors=state.mirrors[:0].copy()), b""

    def _wake(self) -> None:
        for name, (shape, rows) in self._at_rest.items():
            kept = getattr(self._state, name)
            whole = np.zeros(shape, kept.dtype)
            whole[rows] = kept
            self._state = self._state._replace(**{name: whole})
        self._at_rest = {}

    def begin(self, start: Choices) -> None:
        self._wake()
        status, cases = self._status, self._state.cases
        cases[0] = 0
        root = cases[0]
        root["below"] = root["free"] = status["everything"]
        root["stage"], root["e"], root["many"], root["root"] = CORE, 1, 1, 1
        root["cut"] = len(self._state.order)
        status["top"], status["depth"], status["least"] = 0, 0, float(status["total"]) ** 2
        status["start_length"] = len(start)
        self._state.start[: len(start)] = np.reshape(start, (-1, 2))

    def add_flows(self, anchor: int, arcs: Any) -> None:
        self._wake()
        state, n = self._state, len(self._state.order)
        sinks, tails, heads, amounts = np.asarray(arcs, np.int64)
        weights = state.vertices["weight"]
        require(0 <= anchor < n and (np.asarray(arcs) >= 0).all(), "a number is out of range")
        linked = state.vertices["adjacent"][tails, heads // 64] >> (heads % 64).astype("u8") & 1
        is_sound = (linked == 1) & (tails != sinks)
        require(is_sound.all(), "a flow leaves the graph or its sink")
        # A sum in floats is exact if it is below 2⁵³, and otherwise above every weight.
        sends, gets = (
            np.bincount(n * sinks + v, amounts, n * n).reshape(n, n) for v in (tails, heads)
        )
        sends[:, anchor] = 0
        require((sends <= np.minimum(gets, weights[:n])).all(), "a vertex sends too much")
        state.cuts[anchor] = np.minimum(gets.diagonal(), self._status["total"])
        above = state.cuts[anchor] > np.arange(n + 1)[:, None]
        state.levels["members"][anchor] = as_sets(above, self._words)

    def follow(self, steps: bytes) -> tuple[Choices | None, int]:
        self._wake()
        if self._loaded is not self.mirrors:
            mirrors = np.frombuffer(self.mirrors, np.uint8).reshape(-1, len(self._state.order))
            self._state, self._loaded = self._state._replace(mirrors=mirrors.copy()), self.mirrors
        numbers, status, done = np.frombuffer(steps, "<u2"), self._status, 0
        operations = numbers >> 13
        # The kernel takes the steps between one FORGET and the next, as it cannot free memory.
        for end in [*np.flatnonzero(operations == FORGET).tolist(), len(numbers)]:
            self._make_room(int(np.count_nonzero(operations[done:end] == PROVE)))
            done += follow(self._state, numbers[done:end])
            if done < len(numbers) and (done < end or status["top"] < 0):
                raise Refused(f"step {done + 1} breaks the rules of its stage")
            require(status["count"] <= MOST_LEMMAS, "there are too many lemmas")
            if end < len(numbers):
                status["count"], done = 0, done + 1
                self._state = self._state._replace(lemmas=self._state.lemmas[:0].copy())
        least = float(self._state.proving[1]["outer"] if status["depth"] else status["least"])
        return self._path(), math.floor(least if least <= 2**53 else least * (1 - ROUNDING))

    def _make_room(self, begun: int) -> None:
        """For the lemmas that are being proved, and so many more."""
        status, old = self._status, self._state.lemmas
        wanted = int(status["count"] + status["depth"]) + begun + 1
        if wanted > len(old):
            length = max(_FIRST_ROOM, 1 << (wanted - 1).bit_length())
            require(self.size() + length * (old.itemsize + 8) <= self.room, TOO_MUCH)
            lemmas = np.empty(length, old.dtype)
            kept = old[: status["count"] + 1]
            lemmas[: len(kept)], status["indexed"] = kept, 0
            newest = np.zeros(2 * len(lemmas), np.int32)
            self._state = self._state._replace(lemmas=lemmas, newest=newest)

    def _path(self) -> Choices | None:
        """The choices that lead to the root's case in hand."""
        state, status = self._state, self._status
        top = state.proving[1]["top"] if status["depth"] else status["top"]
        if top < 0:
            return None
        core, decided = (from_words(state.cases[top][name]) for name in ("core", "decided"))
        return tuple((v, core >> v & 1) for v in state.order[: decided.bit_count()].tolist())
