"""Two ways to choose the next case: a survey of all sizes, and a climb toward a high cost."""

import itertools
from collections.abc import Iterator
from functools import partial

import trio

from askloop.catalog.cases import Case
from askloop.core import seeds
from askloop.stress.lab import Sighting, Trial
from askloop.stress.plan import Subject
from askloop.stress.variety import Specimen

MUTANT = "mutant"
SEED_BITS = 31  # as in a batch, so that a program can read its seed into an `int`

_RAMP_CASES = 200
_RAMP_SHARE = 0.25  # of the duration, for a solver too slow to play that many in it
_MUTANT_SHARE = 0.25
_ELITE = 8
_FOUNDERS = 30
_NEWCOMER_SHARE = 0.1


class Search:
    """A subject's trials. With the same seed, every solver starts on the same cases."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._variety = subject.variety
        self._rng = seeds.generator(subject.scenario.seed, f"stress {subject.problem.name}")
        self._turns = itertools.count()

    def trials(self) -> Iterator[Trial]:
        made = itertools.takewhile(lambda number: number < self._subject.cases, itertools.count())
        later = ((self._case(number), self._seed()) for number in made)
        for case, seed in itertools.chain(self._subject.opening, later):
            yield Trial(self._subject, case, seed)
            for repeat in range(1, self._subject.scenario.repeat):
                yield Trial(self._subject, case, seeds.derive(seed, repeat, bits=SEED_BITS))

    def hear(self, sighting: Sighting) -> None:
        """Learn from an episode that passed."""

    def _case(self, number: int) -> Case:
        raise NotImplementedError

    def _scale(self, reach: float) -> float:
        """Mostly any size within reach, but the two ends get more than their share."""
        return reach * min(1.0, max(0.0, self._rng.uniform(-0.1, 1.2)))

    def _fresh(self, reach: float, *, utmost: bool = False) -> Case:
        """The next family's case, or with no family a given case again, to meet a new seed."""
        turn, families, given = next(self._turns), self._variety.families, self._subject.opening
        if not families:
            return given[turn % len(given)][0]
        lap, place = divmod(turn, len(families))
        scale = (lambda: reach) if utmost else partial(self._scale, reach)
        return self._variety.recipe(families[place], lap + 1, self._seed(), scale)

    def _mutant(self, parent: Specimen | None, number: int) -> Case | None:
        """The parent after one mutation, or less often several."""
        child = parent
        for _ in range(self._rng.geometric(0.6)):
            child = child and self._variety.mutant(child, self._rng)
        if not (parent and child) or (self._variety.params and child.size != parent.size):
            return None
        return Case(f"{MUTANT}-{number + 1}", MUTANT, data=child.data)

    def _seed(self) -> int:
        return int(self._rng.integers(2**SEED_BITS))


class Survey(Search):
    """Sizes ramp up to the limits. Each family then plays its largest case, and then any."""

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._began = trio.current_time()
        self._ramp = min(_RAMP_CASES, subject.cases / 2)
        self._largest_due = len(self._variety.families)
        self._latest: Case | None = None
        # Blind edits are kept out of the hunt: a lax `read_case` would turn them into false alarms.
        self._mutating = subject.problem.mutate is not None and not subject.is_narrowed

    def _case(self, number: int) -> Case:
        by_clock = (trio.current_time() - self._began) / (_RAMP_SHARE * self._subject.seconds)
        reach = min(1.0, max(number / self._ramp, by_clock))
        if reach == 1 and self._largest_due:
            self._largest_due -= 1
            return self._fresh(1.0, utmost=True)
        mutant = None
        if self._mutating and self._latest and self._rng.random() < _MUTANT_SHARE:
            mutant = self._mutant(self._variety.make(self._latest), number)
        self._latest = mutant or self._fresh(reach)
        return self._latest


class Climb(Search):
    """Breeds from the costliest few, and lets in some fresh cases, in case they start higher."""

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._elite: list[tuple[float, Specimen]] = []

    def hear(self, sighting: Sighting) -> None:
        cost = sighting.episode.cost
        if len(self._elite) == _ELITE and cost < self._elite[-1][0]:
            return
        if newcomer := self._variety.make(sighting.trial.case):
            # First among equals, so that the climb can drift across a plateau.
            ranked = [(cost, newcomer), *(entry for entry in self._elite if entry[1] != newcomer)]
            self._elite = sorted(ranked, key=lambda entry: -entry[0])[:_ELITE]

    def _case(self, number: int) -> Case:
        founding = number < min(_FOUNDERS, self._subject.cases / 4) and self._variety.families
        if self._elite and not founding and self._rng.random() > _NEWCOMER_SHARE:
            _, parent = self._elite[int(len(self._elite) * self._rng.random() ** 2)]
            if mutant := self._mutant(parent, number):
                return mutant
        return self._fresh(1.0, utmost=self._rng.random() < 0.8)
