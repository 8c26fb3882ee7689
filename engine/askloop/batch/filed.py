"""Playing a package's own submissions, which is what a run does when it names no solver."""

import itertools
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress

import trio

from askloop.arenas.choice import open_arena
from askloop.arenas.jobs import Job
from askloop.catalog.cases import own_tests
from askloop.catalog.roster import Roster
from askloop.catalog.solvers import SolverSource
from askloop.core.errors import InputError
from askloop.core.limits import Limits
from askloop.core.text import digest
from askloop.core.verdicts import Verdict
from askloop.packages.problem import OutsideProblem
from askloop.packages.submissions import Filing, Submission
from askloop.programs.bundle import cache_folder, filled_atomically
from askloop.runs.records import Outcome

_TIMING_SECONDS = 60.0


def enrol(filing: Filing, roster: Roster) -> dict[str, Submission]:
    """Build the submissions, and return them by their names in the roster."""
    enrolled = {}
    for submission in filing.submissions:
        try:
            name = roster.add_solver(SolverSource("program", submission.name, submission.program))
            enrolled[name] = submission
        except InputError as no_compiler:
            filing.skipped.append(str(no_compiler))
    return enrolled


def inferred_time_limit(
    problem: OutsideProblem, filing: Filing, filed: Mapping[str, Submission], roster: Roster
) -> float:
    """What the format makes of the submissions that must be in time.

    They are timed once, and the result is kept, so that the same batch has the same limit.
    """
    solvers = [name for name, submission in filed.items() if submission.sets_time_limit]
    recipe = (problem.package, [filed[name].program for name in solvers])
    record = cache_folder("timings", digest(repr(recipe).encode()), "seconds")
    if not record.exists():
        slowest = trio.run(_slowest_run, problem, solvers, roster)
        with filled_atomically(record.parent) as draft:
            (draft / record.name).write_text(str(slowest))
    with suppress(ValueError):
        steps = math.ceil(float(record.read_text()) * filing.time_margin / filing.time_step)
        return max(steps, 1) * filing.time_step
    return problem.time_limit


async def _slowest_run(
    problem: OutsideProblem, solvers: Sequence[str], roster: Roster
) -> float | None:
    cases = own_tests(problem)
    jobs = (
        Job(
            index=index,
            scenario=problem.name,
            problem=problem.name,
            solver=solver,
            case=case,
            seed=0,
            limits=Limits(_TIMING_SECONDS, problem.memory_limit),
            traces="none",
        )
        for index, (case, solver) in enumerate(itertools.product(cases, solvers))
    )
    outcomes: list[Outcome] = []
    async with open_arena(roster, jobs=None) as arena:
        await arena.play(jobs, outcomes.append)
    timed = (o.episode for o in outcomes if o.episode.verdict not in (Verdict.TLE, Verdict.CE))
    return max((episode.cpu_seconds for episode in timed), default=None)
