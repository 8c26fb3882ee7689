"""Super Dango Maker, a stick at a time. `askloop list dango` prints the rules."""

import numpy as np

from askloop import Judge


async def solve(judge: Judge) -> None:
    n, m = await judge.read_ints(2)
    pool = np.arange(1, n * m + 1)
    for _ in range(m):
        # Take random dangos until they hold a stick, then drop each that it can do without.
        judge.rng.shuffle(pool)
        size = n
        while not await judge.ask("?", size, pool[:size]):
            size += n
        stick = pool[:size]
        for dango in pool[:size]:
            fewer = stick[stick != dango]
            if await judge.ask("?", len(fewer), fewer):
                stick = fewer
        await judge.send("!", stick)
        pool = np.setdiff1d(pool, stick)
