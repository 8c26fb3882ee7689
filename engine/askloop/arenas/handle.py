"""A worker process as its parent sees it."""

import os
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import trio

from askloop.arenas.jobs import Briefing, Job
from askloop.arenas.postbox import Postbox
from askloop.arenas.vitals import OVERWEIGHT, TICK, Sentence, Vitals, Watchdog
from askloop.core.text import Excerpt
from askloop.core.timekeeper import NOBODY
from askloop.core.verdicts import Verdict
from askloop.programs.process import Exit, Process
from askloop.programs.pump import scratch_folder

_FAREWELL_SECONDS = 2.0
# One thread to a worker, and the same order in every worker's sets of strings.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}


@dataclass(frozen=True)
class Death:
    exit: Exit
    sentence: Sentence | None  # if it was for a limit
    seat: int  # whoever was running
    stderr: str


class Hungry:
    """Says that the worker's live episodes are all waiting, so it could take more."""


class Handle:
    """Reports each of the worker's messages, and then its `Death`."""

    def __init__(self, briefing: Briefing, report: Callable[["Handle", object], None]) -> None:
        self.live: dict[int, Job] = {}
        self.kinds: Counter[tuple[str, str]] = Counter()
        self.shared = False  # whether its episodes have had company since it was last empty
        self.reserved = False  # for one suspect alone
        self.appetite = 1
        self._report = report
        self._postbox = Postbox()
        self._postbox.post(briefing)
        self._stderr = Excerpt()
        self._watchdog: Watchdog | None = None
        self._sentence: Sentence | None = None
        self._life = trio.CancelScope()

    def assign(self, job: Job, *, alone: bool) -> None:
        self.shared, self.reserved = bool(self.live), alone
        self.live[job.index] = job
        self.kinds[job.scenario, job.solver] += 1
        self._postbox.post(job)

    def discharge(self, index: int) -> None:
        job = self.live.pop(index)
        self.kinds[job.scenario, job.solver] -= 1
        self.reserved = False
        if self._watchdog:
            self._watchdog.forget(index)

    def dismiss(self) -> None:
        self._life.cancel()

    async def run(self) -> None:
        with scratch_folder() as folder:
            vitals = Vitals.share(folder / "vitals")
            vitals.seat = NOBODY
            command = [sys.executable, "-P", "-m", "askloop.arenas.worker", str(folder / "vitals")]
            with Process(command, environment={**_ENVIRONMENT, **os.environ}) as process:
                self._watchdog = Watchdog(process.pid, vitals)
                try:
                    with self._life:
                        await self._attend(process, self._watchdog)
                finally:
                    ending = await self._bury(process)
        sentence = Sentence(Verdict.MLE) if ending.code == OVERWEIGHT else self._sentence
        self._report(self, Death(ending, sentence, vitals.seat, str(self._stderr)))

    async def _attend(self, process: Process, watchdog: Watchdog) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._postbox.send_forever, process.stdin)
            nursery.start_soon(self._read_messages, process)
            nursery.start_soon(self._read_stderr, process)
            nursery.start_soon(self._watch, watchdog)
            await process.ended()
            nursery.cancel_scope.cancel()

    async def _bury(self, process: Process) -> Exit:
        if not self.live:  # let an idle worker exit by itself, and flush its agents' files
            process.stdin.close()
            with trio.move_on_after(_FAREWELL_SECONDS, shield=True):
                await process.ended()
        ending = process.stop()
        self._take(process.stdout.read_waiting())
        # Its guardian holds stderr open until the worker's programs have been killed too.
        with trio.move_on_after(_FAREWELL_SECONDS, shield=True):
            await self._read_stderr(process)
        return ending

    async def _read_messages(self, process: Process) -> None:
        while chunk := await process.stdout.read():
            self._take(chunk)

    def _take(self, chunk: bytes) -> None:
        for message in self._postbox.unpack(chunk):
            self._report(self, message)

    async def _read_stderr(self, process: Process) -> None:
        while chunk := await process.stderr.read():
            self._stderr.write(chunk)

    async def _watch(self, watchdog: Watchdog) -> None:
        while self._sentence is None:
            await trio.sleep(TICK)
            self._sentence = watchdog.look()
            if watchdog.idle_ticks >= 2 and self.live:
                self._report(self, Hungry())
        self._life.cancel()
