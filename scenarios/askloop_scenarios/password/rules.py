"""Secure Password (Codeforces 1365G)

Hidden     A_1..A_n, with 2 <= n <= 1000 and 0 <= A_i <= 2^63 - 1.
Case file  n, then the n values.
Opening    n
Query      ? c i_1 ... i_c    1 <= c <= n distinct indices, from 1.
Reply      The bitwise OR of those values.
Answer     ! P_1 ... P_n      P_i is the OR of every value but A_i.
Limit      13 queries. A 14th, or an invalid one, gets the reply -1.
Score      100 if right. The cost is the number of queries.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from askloop import Fields, Solver, WrongAnswer

Values: TypeAlias = NDArray[np.int64]

MIN_N, MAX_N = 2, 1000
BITS = 63
MAX_VALUE = 2**BITS - 1
QUERY_LIMIT = 13


def read_case(file: Fields) -> Values:
    n = file.integer("n", MIN_N, MAX_N)
    return file.integers("A", n, 0, MAX_VALUE)


def password(values: Values) -> Values:
    """For each position, the OR of everything before it and everything after it."""
    others = np.zeros_like(values)
    others[1:] = np.bitwise_or.accumulate(values[:-1])
    others[:-1] |= np.bitwise_or.accumulate(values[:0:-1])[::-1]
    return others


async def interact(solver: Solver, values: Values) -> None:
    n = len(values)
    await solver.send(n)
    while (line := await solver.read_line()).word("?", "!") == "?":
        indices = line.distinct("indices", line.integer("count", 1, n), 1, n)
        await solver.reply(int(np.bitwise_or.reduce(values.take(indices - 1))))

    said, expected = line.integers("password", n), password(values)
    line.end()
    if len(wrong := np.flatnonzero(said != expected)):
        i = wrong[0]
        raise WrongAnswer(f"said P_{i + 1} = {said[i]}, but it is {expected[i]}")
