"""Opening the arena that a run's settings ask for."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

from askloop.arenas.jobs import Arena, Watch, available_cores
from askloop.arenas.pool import Pool
from askloop.arenas.stage import OwnLoop, Stage
from askloop.catalog.roster import Roster
from askloop.core.capture import capturing_prints
from askloop.core.timekeeper import keeping_time
from askloop.core.verdicts import first_cause

DEFAULT_CONCURRENCY = 100


@asynccontextmanager
async def open_arena(
    roster: Roster,
    *,
    jobs: int | None,
    concurrency: int = DEFAULT_CONCURRENCY,
    cluster: str | None = None,
    watch: Watch | None = None,
) -> AsyncIterator[Arena]:
    """The cluster if there is one, else `jobs` workers, else the caller's own loop.

    An error leaves it as itself, not inside an exception group.
    """
    cores = available_cores()
    try:
        if cluster is not None:
            from askloop.arenas.cluster import open_cluster

            async with open_cluster(cluster, roster, concurrency) as arena:
                yield arena
        elif jobs is not None:
            async with trio.open_nursery() as nursery:
                yield Pool(
                    nursery, roster, workers=jobs, concurrency=concurrency, cores=cores, watch=watch
                )
                nursery.cancel_scope.cancel()
        else:
            with capturing_prints():
                async with keeping_time() as keeper:
                    yield OwnLoop(Stage(roster, keeper, cores, watch), concurrency)
    except BaseExceptionGroup as group:
        _, errors = group.split(trio.Cancelled)
        raise first_cause(errors or group) from None
