"""Cases near a given one: simpler ones to shrink a failure, and random ones to raise a cost."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from askloop import Rows
from askloop_scenarios.dango.rules import Case, Integers


def shrink(case: Case) -> Iterator[Rows]:
    """Cases with fewer colours or fewer sticks, the boldest first, and then tidier orders."""
    for colours in _simpler(case):
        if not np.array_equal(colours, case.colours):
            n = colours.max()
            yield [(n, len(colours) // n), colours]


def mutate(case: Case, rng: Generator) -> Rows:
    """The same dangos, with two swapped, or with a stretch sorted, shuffled or reversed."""
    colours = case.colours.copy()
    while case.n > 1 and np.array_equal(colours, case.colours):
        first, last = np.sort(rng.choice(len(colours), 2, replace=False))
        stretch = colours[first : last + 1]
        match rng.integers(4):
            case 0:
                stretch[[0, -1]] = stretch[[-1, 0]]
            case 1:
                stretch.sort()
            case 2:
                rng.shuffle(stretch)
            case _:
                stretch[:] = stretch[::-1]
    return [(case.n, case.m), colours]


def _simpler(case: Case) -> Iterator[Integers]:
    colours = _renamed(case.colours)
    # A case stays legal without a whole colour, or without the k-th copy of every colour.
    groupings = [(colours - 1, case.n), (case.copy_numbers() - 1, case.m)]
    for group, count in groupings:
        for cut in _halves(count):
            yield colours[group < count - cut]
            yield _renamed(colours[group >= cut])
    # Sorting comes before cuts in the middle, which then all give the same case.
    yield np.sort(colours)
    for group, count in groupings:
        for size in _halves(count):
            for chunk in range(1, count // size):
                yield _renamed(colours[group // size != chunk])
    yield colours
    for size in _halves(len(colours)):
        for start in range(0, len(colours), size):
            tidier = colours.copy()
            tidier[start : start + 2 * size].sort()
            yield tidier


def _renamed(colours: Integers) -> Integers:
    """The colours numbered from 1, in the order of their first dangos."""
    _, first_places, old = np.unique(colours, return_index=True, return_inverse=True)
    return first_places.argsort().argsort()[old] + 1


def _halves(count: int) -> list[int]:
    return [count >> shift for shift in range(1, count.bit_length())]
