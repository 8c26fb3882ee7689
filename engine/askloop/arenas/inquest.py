"""After a worker's death: which episode is to blame, and how the others are played again."""

import signal
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from askloop.arenas.handle import Death, Handle
from askloop.arenas.jobs import Job, Watch
from askloop.arenas.stage import Take
from askloop.catalog.roster import Roster
from askloop.core.errors import InputError
from askloop.core.timekeeper import NOBODY
from askloop.core.verdicts import Fault, Verdict
from askloop.runs.frames import FrameBuffer, new_compressor
from askloop.runs.records import Outcome

LOST = "the dialogue was lost with the worker"
_FROM_OUTSIDE = (-signal.SIGKILL, -signal.SIGTERM)
_DEATHS_TO_BLAME = 3


@dataclass(frozen=True)
class Retry:
    job: Job
    alone: bool = False


class Inquest:
    def __init__(self, roster: Roster, watch: Watch | None) -> None:
        self._roster = roster
        self._watch = watch
        self._unexplained: Counter[int] = Counter()  # deaths that each job was present at

    def hold(self, worker: Handle, death: Death) -> list[Outcome | Retry]:
        """What becomes of each episode that was live in the worker."""
        jobs, sentence = list(worker.live.values()), death.sentence
        if sentence and sentence.verdict is Verdict.MLE:
            if jobs and not worker.shared:
                return [self._forfeit(jobs[0], jobs[0].limits.memory_fault())]
            return [Retry(job, alone=self._roster.is_users_agent(job.solver)) for job in jobs]

        seat = sentence.seat if sentence else death.seat
        if seat == NOBODY or (not sentence and death.exit.code in _FROM_OUTSIDE):
            return [self._suspect(job, death, alone=not worker.shared) for job in jobs]
        return [
            self._convict(job, death, interactor=seat % 2 == 1)
            if job.index == seat // 2
            else Retry(job, worker.reserved)
            for job in jobs
        ]

    def _suspect(self, job: Job, death: Death, *, alone: bool) -> Outcome | Retry:
        """Nothing points at this job, so blame it only if the deaths follow it."""
        self._unexplained[job.index] += 1
        deaths = self._unexplained[job.index]
        if deaths < _DEATHS_TO_BLAME or not alone:
            return Retry(job, alone=alone or deaths >= _DEATHS_TO_BLAME - 1)
        if death.exit.code == 1 and death.seat == NOBODY:
            raise RuntimeError(f"a worker keeps failing:\n{death.stderr}")
        return self._convict(job, death, interactor=False)

    def _convict(self, job: Job, death: Death, *, interactor: bool) -> Outcome:
        limits = job.limits.for_interactor() if interactor else job.limits
        if death.sentence is None:
            fault = Fault(Verdict.RE, f"took down its worker, which {death.exit}")
        elif death.sentence.verdict is Verdict.TLE:
            fault = limits.time_fault()
        else:
            fault = limits.idle_fault()
        if interactor:
            fault = Fault(Verdict.JE, f"the interactor {fault.message}")
        return self._forfeit(job, fault)

    def _forfeit(self, job: Job, fault: Fault) -> Outcome:
        take = Take(job, FrameBuffer(new_compressor()), self._watch)
        if fault.verdict is not Verdict.JE:  # or it may be the making of the case that hangs
            with suppress(InputError):
                take.make_case(self._roster.problem(job.problem))
        lost = Fault(fault.verdict, f"{fault.message}; {LOST}")
        return take.forfeit(lost, job.limits.time if fault.verdict is Verdict.TLE else 0.0)
