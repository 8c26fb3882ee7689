"""Peel one stick at a time off a pool that holds every colour equally often."""

import numpy as np

from askloop import Judge
from askloop_agents.dango.deductions import Dangos, Peel
from askloop_agents.dango.planner import Planner


async def best(judge: Judge) -> None:
    n, m = await judge.read_ints(2)
    pool = np.arange(1, n * m + 1)
    for copies in range(m, 0, -1):
        stick = pool[:n] if n == 1 or copies == 1 else await _find_stick(judge, pool, copies)
        await judge.send("!", stick)
        pool = np.setdiff1d(pool, stick, assume_unique=True)


async def _find_stick(judge: Judge, pool: Dangos, copies: int) -> Dangos:
    peel, planner = Peel(pool, copies), Planner(pool, copies, judge.rng)
    tests = failures = 0
    while not peel.finished:
        move, batch = planner.suggest(peel)
        judge.phase(f"{move} tests")
        asked = peel.query(move, batch)
        passed = peel.deduce(move, batch, await judge.ask("?", len(asked), asked))
        planner.observe(passed)
        tests += 1
        failures += not passed
    judge.log.info("stick found", copies=copies, tests=tests, failures=failures)
    return peel.stick()
