"""Playing trials in an arena, and matching each outcome to its trial."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import trio

from askloop.arenas.jobs import Arena, Job
from askloop.catalog.cases import Case
from askloop.core.limits import Limits
from askloop.runs.records import Episode, Outcome, episode_index
from askloop.stress.kinds import Kind, kind_of
from askloop.stress.plan import Settings, Subject
from askloop.stress.variety import Specimen


@dataclass(frozen=True)
class Trial:
    subject: Subject
    case: Case
    seed: int
    limits: Limits


@dataclass(frozen=True)
class Sighting:
    """A trial that has been played."""

    trial: Trial
    outcome: Outcome
    kind: Kind | None  # None if it passed
    seconds: float  # on the clock, from the order to the outcome

    @property
    def episode(self) -> Episode:
        return self.outcome.episode

    @property
    def order(self) -> int:
        """Trials are numbered as they are drawn, whichever of them ends first."""
        return episode_index(self.episode.episode)

    @property
    def specimen(self) -> Specimen:
        """Its case. Of a generated one that passed, only the recipe is left."""
        return Specimen(self.outcome.case or b"", self.episode.size)


class Lab:
    def __init__(self, arena: Arena, settings: Settings, on_episode: Callable[[], object]) -> None:
        self._arena = arena
        self._settings = settings
        self._on_episode = on_episode
        self._indices = itertools.count()

    async def play(self, trials: Iterable[Trial], hear: Callable[[Sighting], object]) -> None:
        """Each trial is drawn only when there is room, so it may depend on what was heard."""
        settings = self._settings
        live: dict[int, tuple[Trial, float]] = {}

        def order(trial: Trial) -> Job:
            index, scenario = next(self._indices), trial.subject.scenario
            live[index] = trial, trio.current_time()
            return Job(
                index=index,
                scenario=scenario.name,
                problem=scenario.problem,
                solver=trial.subject.solver,
                case=trial.case,
                seed=trial.seed,
                limits=trial.limits,
                traces="all" if settings.min_score or settings.maximize else "failures",
            )

        def deliver(outcome: Outcome) -> None:
            trial, began = live.pop(episode_index(outcome.episode.episode))
            kind = kind_of(outcome.episode, settings.min_score)
            hear(Sighting(trial, outcome, kind, trio.current_time() - began))
            self._on_episode()

        await trio.lowlevel.checkpoint()
        await self._arena.play(map(order, trials), deliver)
