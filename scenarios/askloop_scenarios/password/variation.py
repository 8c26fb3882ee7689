"""Cases near a given one: simpler ones to shrink a failure, and random ones to raise a cost."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from askloop import Rows
from askloop_scenarios.password.rules import BITS, MAX_VALUE, MIN_N, Values


def shrink(values: Values) -> Iterator[Rows]:
    """Cases with fewer or lower values, the boldest first."""
    for simpler in _simpler(values):
        if len(simpler) >= MIN_N and not np.array_equal(simpler, values):
            yield [len(simpler), simpler]


def mutate(values: Values, rng: Generator) -> Rows:
    """As many values, with one bit flipped, one value replaced, or one bit given to one owner."""
    changed = values.copy()
    while np.array_equal(changed, values):
        index, bit = rng.integers(len(values)), 1 << int(rng.integers(BITS))
        match rng.integers(3):
            case 0:
                changed[index] ^= bit
            case 1:
                changed[index] = rng.choice([0, bit, rng.integers(MAX_VALUE), MAX_VALUE])
            case _:
                changed &= ~bit
                changed[index] |= bit
    return [len(changed), changed]


def _simpler(values: Values) -> Iterator[Values]:
    n = len(values)
    yield np.zeros_like(values)
    for cut in _halves(n):
        yield values[:-cut]
        yield values[cut:]
    # Zeros come before cuts in the middle, most of which then give the same case.
    for chunk in _chunks(n):
        yield _replaced(values, chunk, 0)
    for chunk in _chunks(n):
        yield np.delete(values, chunk)
    yield np.sort(values)
    for value in np.unique(values).tolist():
        places = np.flatnonzero(values == value)
        # Equal values go down together first, in case it is their equality that fails.
        for where in [places, *places] if len(places) > 1 else [places]:
            for lower in _below(value):
                yield _replaced(values, where, lower)


def _below(value: int) -> Iterator[int]:
    """Powers of two, then a binary search that resumes where it left off, then one bit less."""
    powers = [1 << i for i in range(value.bit_length())]
    bits = [bit for bit in reversed(powers) if value & bit]
    yield from powers
    yield from (value // bit * bit - 1 for bit in bits)
    yield from (value - bit for bit in bits)


def _replaced(values: Values, where: slice | Values, value: int) -> Values:
    changed = values.copy()
    changed[where] = value
    return changed


def _halves(n: int) -> list[int]:
    return [n >> shift for shift in range(1, n.bit_length())]


def _chunks(n: int) -> Iterator[slice]:
    return (slice(start, start + size) for size in _halves(n) for start in range(0, n, size))
