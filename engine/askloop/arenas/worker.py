"""The main program of a worker process: jobs in on stdin, outcomes out on stdout."""

import gc
import os
import pickle
import signal
import sys
import time
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import trio

from askloop.arenas.jobs import Briefing, Job
from askloop.arenas.memory import MemoryGuard
from askloop.arenas.postbox import Postbox
from askloop.arenas.stage import Stage
from askloop.arenas.vitals import ACCUSATION, Vitals
from askloop.catalog.roster import Roster
from askloop.core.capture import capturing_prints
from askloop.core.errors import InputError
from askloop.core.timekeeper import Meter, Timekeeper, keeping_time
from askloop.programs.process import Pipe


class Interrupted(BaseException):
    """Breaks into a step that is past its limits. The traceback shows where it was."""


class Worker:
    def __init__(self, briefing: Briefing, keeper: Timekeeper, vitals: Vitals, post: Postbox):
        sys.path[:] = briefing.import_path
        self._roster: Roster = pickle.loads(briefing.roster)
        self._stage = Stage(
            self._roster, keeper, briefing.program_slots, post.post if briefing.watched else None
        )
        self._memory = MemoryGuard(vitals)
        self._postbox = post

    async def perform(self, job: Job) -> None:
        try:
            if not self._stage.is_loaded(job):
                with self._memory.importing():
                    self._stage.load(job)
                gc.freeze()
        except InputError as error:
            self._postbox.post(error)
            return
        guarded = self._roster.is_users_agent(job.solver)
        with self._memory.guarding(job.limits.memory) if guarded else nullcontext():
            outcome = await self._stage.perform(job)
        self._postbox.post(outcome)


async def serve(vitals: Vitals, incoming: Pipe, outgoing: Pipe) -> None:
    postbox = Postbox()
    async with (
        keeping_time(vitals, on_stuck=partial(_await_execution, vitals)) as keeper,
        trio.open_nursery() as nursery,
    ):
        signal.signal(ACCUSATION, lambda *_: _interrupt(keeper, vitals))
        nursery.start_soon(postbox.send_forever, outgoing)
        while chunk := await incoming.read():
            for message in postbox.unpack(chunk):
                if isinstance(message, Briefing):
                    worker = Worker(message, keeper, vitals, postbox)
                else:
                    nursery.start_soon(worker.perform, message)
        nursery.cancel_scope.cancel()


def _interrupt(keeper: Timekeeper, vitals: Vitals) -> None:
    meter = keeper.running
    if meter and meter.seat.number == vitals.accused and not trio.lowlevel.currently_ki_protected():
        limits = meter.seat.limits
        meter.stop(limits.idle_fault() if vitals.accused_of_idling else limits.time_fault())
        raise Interrupted


def _await_execution(vitals: Vitals, meter: Meter) -> None:
    """A coroutine that defies cancellation ends only with its process, so ask the parent."""
    vitals.cpu_deadline, vitals.idle_left, vitals.seat = float("inf"), -1, meter.seat.number
    while True:
        time.sleep(60)


def main() -> None:
    incoming, outgoing = Pipe(os.dup(0)), Pipe(os.dup(1))
    # Nothing that an agent reads or writes may touch the parent's messages.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.set_threshold(20_000)  # episodes make few cycles, and collecting walks all the live ones
    with capturing_prints():
        trio.run(serve, Vitals.share(Path(sys.argv[1])), incoming, outgoing)


if __name__ == "__main__":
    main()
