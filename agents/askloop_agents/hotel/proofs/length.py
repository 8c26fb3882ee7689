"""The length of a room's cycle, from return tests alone.

A test covers every length that divides its steps, and a few dozen tests cover all up to 500.
"""

from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import accumulate, chain
from math import lcm

import numpy as np

from askloop_agents.hotel.oracle import Oracle
from askloop_agents.hotel.prices import MAX_STEPS


async def cycle_length(
    oracle: Oracle, room: int, possible: Iterable[int], guess: int
) -> int | None:
    """None if the room is on no cycle. If it is on one, its length must be among the possible."""
    lengths = sorted(possible)
    for steps in chain([guess], _covering_steps(oracle.n)):
        covered = [length for length in lengths if steps % length == 0]
        if covered and await oracle.returns(room, lcm(*covered)):
            return await _length_among(oracle, room, covered)
        lengths = [length for length in lengths if steps % length]
    return None


async def has_length(oracle: Oracle, room: int, length: int) -> bool:
    """For a room that returns after `length` steps: whether it returns no sooner."""
    for steps in largest_divisors(length):
        if await oracle.returns(room, steps):
            return False
    return True


@cache
def largest_divisors(length: int) -> list[int]:
    """The length over each of its primes. Every shorter length that divides it divides one."""
    divisors = [d for d in range(length // 2, 0, -1) if length % d == 0]
    return [d for d in divisors if not any(other > d and other % d == 0 for other in divisors)]


async def _length_among(oracle: Oracle, room: int, lengths: list[int]) -> int:
    while len(lengths) > 1:
        steps = _halving_steps(lengths)
        returned = await oracle.returns(room, steps)
        lengths = [length for length in lengths if (steps % length == 0) == returned]
    return lengths[0]


def _halving_steps(lengths: list[int]) -> int:
    """Steps that cover about half of these ascending lengths: never none, and never all."""

    def imbalance(steps: int) -> int:
        return abs(2 * sum(steps % length == 0 for length in lengths) - len(lengths))

    return min(dict.fromkeys(accumulate(lengths, lcm)), key=imbalance)


@lru_cache(maxsize=512)
def _covering_steps(n: int) -> list[int]:
    """Step counts that between them cover the lengths 1..n, packed greedily by urgency."""
    lengths = np.arange(1, n + 1)
    # Short cycles are the commonest, and those from n / 5 to n / 2 make for the dearest episodes.
    urgency = 1 + 60 / lengths + 30 * ((n / 5 <= lengths) & (lengths <= n / 2))
    cover = []
    while len(lengths):
        steps = int(lengths[urgency.argmax()])
        while True:
            factors = lengths // np.gcd(lengths, steps)  # by which each length would raise `steps`
            gains = np.bincount(factors, urgency)[2 : MAX_STEPS // steps + 1]
            if not gains.any():
                break
            steps *= 2 + int((gains / np.log(np.arange(len(gains)) + 2)).argmax())
        cover.append(steps)
        lengths, urgency = lengths[factors > 1], urgency[factors > 1]
    return cover
