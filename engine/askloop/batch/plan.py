"""A checked batch, and the jobs that it stands for. Bad input stops here, before anything runs."""

import itertools
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from askloop.arenas.jobs import Job
from askloop.batch.options import Options
from askloop.batch.targets import Request, Target, located, requests_of
from askloop.catalog import cases
from askloop.catalog.problems import find_problem
from askloop.catalog.roster import Roster
from askloop.catalog.solvers import find_command, find_solvers
from askloop.core import seeds
from askloop.core.limits import Limits
from askloop.core.problem import Problem
from askloop.core.text import digest
from askloop.runs.records import Scenario

_FEWEST_CASES = 10
_SEED_BITS = 31  # a program can read its seed into an `int`


@dataclass(frozen=True)
class Part:
    """A scenario, with what its record leaves out."""

    scenario: Scenario
    problem: Problem[Any]
    given: list[cases.Case]

    def generated(self) -> Iterator[cases.Case]:
        s = self.scenario
        return cases.generated_cases(self.problem, s.families, s.params, s.generated, s.seed)

    def episodes(self) -> Iterator[tuple[cases.Case, int, int, str]]:
        """Each episode's case, repeat, seed and solver. All solvers get the same of the rest.

        A given case is first played with the batch's own seed. So any episode can be played
        again from its case file and the seed in its record.
        """
        scenario = self.scenario
        for case in itertools.chain(self.given, self.generated()):
            first = scenario.seed
            if case.seed is not None:
                first = seeds.derive(case.seed, "solver", bits=_SEED_BITS)
            for repeat in range(scenario.repeat):
                seed = seeds.derive(first, repeat, bits=_SEED_BITS) if repeat else first
                yield from ((case, repeat, seed, solver) for solver in scenario.solvers)


@dataclass
class Plan:
    options: Options  # those of the run as a whole
    roster: Roster = field(default_factory=Roster)
    parts: list[Part] = field(default_factory=list)

    @property
    def scenarios(self) -> list[Scenario]:
        return [part.scenario for part in self.parts]

    @property
    def episodes(self) -> int:
        return sum(scenario.episodes for scenario in self.scenarios)

    def jobs(self) -> Iterator[Job]:
        """The scenarios take turns, so they run side by side."""
        turns = deque((part.scenario, part.episodes()) for part in self.parts)
        indices = itertools.count()
        while turns:
            scenario, episodes = turns.popleft()
            for case, repeat, seed, solver in itertools.islice(episodes, 1):
                turns.append((scenario, episodes))
                yield Job(
                    index=next(indices),
                    scenario=scenario.name,
                    problem=scenario.problem,
                    solver=solver,
                    case=case,
                    seed=seed,
                    limits=scenario.limits,
                    repeat=repeat,
                    traces="none" if self.options.get("no_trace") else "all",
                )


def make_plan(targets: Sequence[Target], overrides: Options) -> Plan:
    """Check every name, case and option, and build the solvers."""
    requests = requests_of(targets, overrides)
    plan = Plan(requests[0].options)
    for request in requests:
        with located(request.place):
            plan.parts.append(_plan_part(request, plan))
    return plan


def problem_of(request: Request, roster: Roster) -> Problem[Any]:
    given = request.problem
    return roster.add_problem(
        find_problem(given, request.base) if isinstance(given, str) else given
    )


def solvers_of(options: Options, problem: Problem[Any], roster: Roster) -> list[str]:
    """Add the solvers that the options name to the roster, and return their names there."""
    sources: list[Any] = []
    for given in options.get("solvers", [] if options.get("cmds") else ["best"]):
        if isinstance(given, str):
            sources += find_solvers(
                given, problem, options.base("solvers"), options.get("flags", "")
            )
        else:
            sources.append(given)
    sources += [find_command(line, options.base("cmds")) for line in options.get("cmds", [])]
    return list(dict.fromkeys(map(roster.add_solver, sources)))


def limits_of(options: Options, problem: Problem[Any]) -> Limits:
    return Limits(
        time=options.get("time_limit", problem.time_limit),
        memory=options.get("memory_limit", problem.memory_limit),
        wall=options.get("wall_limit"),
        queries=options.get("query_limit", max(Limits().queries, problem.query_limit or 0)),
    )


def _plan_part(request: Request, plan: Plan) -> Part:
    options, problem = request.options, problem_of(request, plan.roster)
    paths = [options.base("inputs") / path for path in options.get("inputs", [])]
    given = cases.given_cases(problem, paths)
    if not given and not options.asks_to_generate:
        given = [cases.read_case(problem, path, name) for name, path in problem.tests.items()]

    families, count, params = [], 0, options.get("params", {})
    if options.asks_to_generate or not given:
        families = cases.choose_families(problem, options.get("family"), params)
        count = options.get("cases", max(_FEWEST_CASES, 2 * len(families)))
    seed = options.get("seed", 0)
    # One case of each family shows up parameters that cannot go together.
    for case in cases.generated_cases(problem, families, params, min(count, len(families)), seed):
        problem._parse(cases.case_bytes(problem, case), f"the generated case {case.name}")

    scenario = Scenario(
        name=_scenario_name(options, problem, taken=[s.name for s in plan.scenarios]),
        problem=problem.name,
        version=problem.version,
        solvers=solvers_of(options, problem, plan.roster),
        files=[(case.name, digest(case.data or b"")) for case in given],
        families=families,
        params=params,
        generated=count,
        seed=seed,
        repeat=options.get("repeat", 1),
        limits=limits_of(options, problem),
    )
    return Part(scenario, problem, given)


def _scenario_name(options: Options, problem: Problem[Any], taken: list[str]) -> str:
    settings = [f"{name}={value}" for name, value in options.get("params", {}).items()]
    words = [problem.name, options.get("family"), *settings]
    name = options.get("name") or " ".join(filter(None, words))
    numbered = (f"{name} #{number}" for number in itertools.count(2))
    return next(str(free) for free in itertools.chain([name], numbered) if free not in taken)
