"""The table at the end of a run, gathered one episode at a time."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from rich.text import Text

from askloop.cli.terminal import command_line, number, printable, show, styled_verdict, table
from askloop.core.verdicts import Verdict
from askloop.runs.records import Episode, Scenario, episode_index


@dataclass
class _Row:
    verdicts: Counter[Verdict] = field(default_factory=Counter)
    score_sum: float = 0.0
    worst_score: float = math.inf
    cost_sum: float = 0.0  # costs count for accepted episodes only: failing early is no saving
    worst_cost: float = 0.0

    def add(self, episode: Episode) -> None:
        self.verdicts[episode.verdict] += 1
        self.score_sum += episode.score
        self.worst_score = min(self.worst_score, episode.score)
        if episode.verdict is Verdict.AC:
            self.cost_sum += episode.cost
            self.worst_cost = max(self.worst_cost, episode.cost)

    def cells(self) -> list[Text | str]:
        counts = [styled_verdict(v, f"{n:,} {v}") for v in Verdict if (n := self.verdicts[v])]
        scores = [self.score_sum / self.verdicts.total(), self.worst_score]
        accepted = self.verdicts[Verdict.AC]
        costs = map(number, [self.cost_sum / accepted, self.worst_cost]) if accepted else "--"
        return [Text(", ").join(counts), *map(_score, scores), *costs]


class Summary:
    def __init__(self, scenarios: Iterable[Scenario]) -> None:
        self.verdicts: Counter[Verdict] = Counter()
        self._rows = {(s.name, solver): _Row() for s in scenarios for solver in s.solvers}
        self._examples: dict[tuple[str, str, Verdict], Episode] = {}
        self._failures: Counter[tuple[str, str, Verdict]] = Counter()

    def add(self, episode: Episode) -> None:
        self.verdicts[episode.verdict] += 1
        self._rows[episode.scenario, episode.solver].add(episode)
        if episode.verdict is not Verdict.AC:
            kind = episode.problem, episode.solver, episode.verdict
            self._failures[kind] += 1
            self._examples[kind] = min(self._examples.get(kind, episode), episode, key=_smallness)

    def tally(self) -> str:
        return ", ".join(f"{n:,} {verdict}" for verdict in Verdict if (n := self.verdicts[verdict]))

    def print(self, run: Path, *, traced: bool) -> None:
        headers = (">mean score", ">worst", ">mean cost", ">worst")
        results = table("scenario", "solver", "verdicts", *headers)
        for (scenario, solver), row in self._rows.items():
            if row.verdicts:
                results.add_row(printable(scenario), printable(solver), *row.cells())
        show(results)
        for kind, episode in sorted(self._examples.items()):
            what = f" {episode.solver} on {episode.problem}, {self._failures[kind]:,}x"
            command = command_line(
                "logs" if traced else "replay", run, "--episode", episode.episode
            )
            details = f"{what}; smallest: {episode.case}\n  {episode.message}\n  {command}"
            show("", Text.assemble(styled_verdict(episode.verdict), printable(details)))


def _smallness(episode: Episode) -> tuple[int, int]:
    return episode.size, episode_index(episode.episode)


def _score(score: float) -> str:
    """Only a full score shows as 100."""
    return number(score if score == 100 else min(score, 99.9))
