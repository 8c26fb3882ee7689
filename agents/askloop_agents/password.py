"""Secure Password by a Sperner code, in the fewest queries that n allows.

Each index gets its own set of half the queries. No such set contains another, so every other
index is in some query that leaves this one out, and the OR of those queries is its password.
"""

from functools import lru_cache
from itertools import combinations, count, islice
from math import comb

import numpy as np
from numpy.typing import NDArray

from askloop import Judge


async def best(judge: Judge) -> None:
    code = sperner_code(await judge.read_int())
    judge.phase("sperner code")
    for asked in code:  # no query depends on a reply, so none waits for one
        indices = asked.nonzero()[0] + 1
        await judge.send("?", len(indices), indices)
    replies = np.array(await judge.read_ints(len(code)))
    await judge.send("!", np.bitwise_or.reduce(~code * replies[:, np.newaxis]))


@lru_cache(maxsize=64)
def sperner_code(n: int) -> NDArray[np.bool_]:
    """One row for each query, marking the indices that it asks about."""
    queries = next(q for q in count(2) if comb(q, q // 2) >= n)
    codes = np.array(list(islice(combinations(range(queries), queries // 2), n)))
    asked = np.zeros((queries, n), np.bool_)
    asked[codes.T, np.arange(n)] = True
    return asked
