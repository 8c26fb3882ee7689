"""Kinds of Hotel case. Each builds a shape around room 0, then shuffles the labels."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from askloop import Rows
from askloop_scenarios.hotel.graph import Graph, Teleports, as_rows


def random(rng: Generator, n: int) -> Rows:
    """Each room teleports to a uniformly random room."""
    return as_rows(rng.integers(0, n, n).tolist())


def permutation(rng: Generator, n: int) -> Rows:
    """A uniformly random permutation: cycles only."""
    return as_rows(rng.permutation(n).tolist())


def one_cycle(rng: Generator, n: int) -> Rows:
    """One cycle through every room."""
    return _shuffled(rng, _cycles(n))


def identity(rng: Generator, n: int) -> Rows:
    """Every room teleports to itself."""
    return as_rows(list(range(n)))


def path(rng: Generator, n: int) -> Rows:
    """One path through every room, which ends in a self-loop."""
    return _shuffled(rng, _with_tail(_cycles(1), n - 1))


def equal_cycles(rng: Generator, n: int, copies: int | None = None) -> Rows:
    """`copies` cycles of one length, and one more of any rooms left over."""
    if copies is None:
        copies = min(n, int(rng.choice([2, 2, 2, 2, 3, 3, 4, 5, 10])))
    _require(copies <= n, f"{copies} cycles do not fit in n = {n} rooms")
    length, left = divmod(n, copies)
    return _shuffled(rng, _cycles(*[length] * copies, left))


def trees(rng: Generator, n: int, cycle: int | None = None) -> Rows:
    """One cycle, with the other rooms in random trees on it."""
    length = _length(rng, n, cycle)
    return _shuffled(rng, _with_trees(rng, _cycles(length), n, roots=length))


def tail(rng: Generator, n: int, cycle: int | None = None) -> Rows:
    """One cycle, with the other rooms in one long tail."""
    length = _length(rng, n, cycle)
    return _shuffled(rng, _with_tail(_cycles(length), n - length))


def foreign_cycle(rng: Generator, n: int, cycle: int | None = None) -> Rows:
    """Room 1's cycle, and one more through all the other rooms."""
    length = _length(rng, n, cycle)
    return _shuffled(rng, _cycles(length, n - length))


def self_loops(rng: Generator, n: int, cycle: int | None = None) -> Rows:
    """Room 1's cycle, with every other room teleporting to itself."""
    length = _length(rng, n, cycle)
    return _shuffled(rng, _cycles(length, *[1] * (n - length)))


def twin_tails(rng: Generator, n: int, cycle: int | None = None, copies: int | None = None) -> Rows:
    """`copies` cycles of one length, with trees on room 1's alone."""
    length = _length(rng, n, cycle, copies or 2)
    if copies is None:
        copies = _between(rng, min(2, n // length), n // length)
    _require(copies * length <= n, f"{copies} cycles of {length} do not fit in n = {n} rooms")
    return _shuffled(rng, _with_trees(rng, _cycles(*[length] * copies), n, roots=length))


def divisor_cycles(rng: Generator, n: int, cycle: int | None = None) -> Rows:
    """Room 1's cycle, and shorter ones whose lengths divide its length."""
    length = _length(rng, n, cycle)
    if cycle is None:  # a length with few divisors would give little but self-loops
        length = max(length, _length(rng, n, None), _length(rng, n, None), key=_divisor_count)
    lengths, left = [length], n - length
    while left:
        fitting = [d for d in range(1, min(length // 2, left) + 1) if length % d == 0]
        lengths.append(int(rng.choice(fitting[-4:] or [1])))
        left -= lengths[-1]
    return _shuffled(rng, _cycles(*lengths))


def two_sided(rng: Generator, n: int, cycle: int | None = None) -> Rows:
    """Room 1's cycle and one other, each with a long tail and trees."""
    length = _length(rng, n, cycle)
    other = min(n - length, _between(rng, 1, max(1, (n - length) // 3)))
    each_tail = (n - length - other) // 4
    teleports = _with_tail(_with_tail(_cycles(length, other), each_tail), each_tail, root=length)
    return _shuffled(rng, _with_trees(rng, teleports, n, roots=len(teleports)))


def twin_trees(rng: Generator, n: int, cycle: int | None = None) -> Rows:
    """Two cycles of one length (if two fit), with trees on both."""
    length = _length(rng, n, cycle, copies=2)
    teleports = _cycles(*[length] * min(2, n // length))
    return _shuffled(rng, _with_trees(rng, teleports, n, roots=len(teleports)))


FAMILIES: dict[str, Callable[..., Rows]] = {
    "random": random,
    "permutation": permutation,
    "cycle": one_cycle,
    "identity": identity,
    "path": path,
    "equal-cycles": equal_cycles,
    "trees": trees,
    "tail": tail,
    "foreign-cycle": foreign_cycle,
    "self-loops": self_loops,
    "twin-tails": twin_tails,
    "divisor-cycles": divisor_cycles,
    "two-sided": two_sided,
    "twin-trees": twin_trees,
}


def _length(rng: Generator, n: int, given: int | None, copies: int = 1) -> int:
    """The length of room 1's cycle. Left to chance, it is one of which `copies` fit."""
    if given is not None:
        _require(given <= n, f"a cycle of {given} does not fit in n = {n} rooms")
        return given
    _require(copies <= n, f"{copies} cycles do not fit in n = {n} rooms")
    longest = min(n - 1, n // copies)
    # Solvers pay most just under n / 2 if there is a twin, and around n / 5 if there is none.
    costly = (longest * 4 // 5, longest) if copies > 1 else (n // 10, n // 2)
    low, high = costly if rng.random() < 0.5 else (1, longest)
    return _between(rng, max(1, low), high)


def _require(possible: bool, message: str) -> None:
    if not possible:
        raise ValueError(message)


def _between(rng: Generator, low: int, high: int) -> int:
    return int(rng.integers(low, high, endpoint=True))


def _divisor_count(length: int) -> int:
    return sum(length % d == 0 for d in range(1, length + 1))


def _cycles(*lengths: int) -> Teleports:
    teleports: Teleports = []
    for length in lengths:
        first = len(teleports)
        teleports += [first + (i + 1) % length for i in range(length)]
    return teleports


def _with_tail(teleports: Teleports, length: int, root: int = 0) -> Teleports:
    first = len(teleports)
    return teleports + [first + i - 1 if i else root for i in range(length)]


def _with_trees(rng: Generator, teleports: Teleports, n: int, roots: int) -> Teleports:
    """Grow to n rooms. Each new one leads to one of the first `roots`, or to an earlier new one."""
    parents = [*range(roots), *range(len(teleports), n)]
    picks = rng.integers(0, np.arange(roots, len(parents)))
    return teleports + [parents[pick] for pick in picks]


def _shuffled(rng: Generator, teleports: Teleports) -> Rows:
    """Relabel at random, except that room 1 is some room of room 0's component."""
    start = int(rng.choice(Graph(teleports).component(0)))
    others = [room for room in rng.permutation(len(teleports)).tolist() if room != start]
    label = {room: new for new, room in enumerate([start, *others])}
    return as_rows([label[teleports[room]] for room in label])
