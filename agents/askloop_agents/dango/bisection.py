"""The textbook method: each dango bisects for the first partial stick that lacks its colour.

Placed that way, a colour fills the sticks from the first onward. Leaving out a partial stick and
a new dango costs the whole set two sticks if they share a colour, and otherwise one.
"""

import numpy as np

from askloop import Judge


async def textbook(judge: Judge) -> None:
    n, m = await judge.read_ints(2)
    dangos = np.arange(1, n * m + 1)
    outside = np.ones((m, n * m), np.bool_)  # for each stick, the dangos that are not in it
    judge.phase("bisect")
    for new in range(n * m):
        low, high = 0, m - 1
        while low < high:
            middle = (low + high) // 2
            asked = outside[middle].copy()
            asked[new] = False
            if await judge.ask("?", np.count_nonzero(asked), dangos[asked]) == m - 1:
                high = middle
            else:
                low = middle + 1
        outside[low, new] = False
        if np.count_nonzero(~outside[low]) == n:
            judge.log.info("stick complete", stick=low + 1, placed=new + 1)
    for others in outside:
        await judge.send("!", dangos[~others])
