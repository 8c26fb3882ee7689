"""Guessing whether the own cycle has a twin.

No return test tells the two apart, so a twin forces a walk, and most of the filtering before
it is wasted. But a walk where there is no twin costs up to three times what the filter would.
"""

from math import log

from askloop_agents.hotel.plans.tally import Tally
from askloop_agents.hotel.proofs.candidates import Candidates

# The odds needed for each conclusion: highest where a sample is cheap or a mistake is dear.
SURE_OF_CROWD = log(100_000)
SURE_OF_TWIN = log(250)
SURE_OF_NO_TWIN = -log(1_000_000)


class TwinWatch:
    """Two sequential tests: do 2L rooms pass the filter, and are 2L on cycles of length L?"""

    def __init__(self, candidates: Candidates) -> None:
        self._candidates = candidates
        self.passes = Tally()
        self._full_length = Tally()
        self._unmeasured: list[int] = []
        self.measured: set[int] = set()

    def note(self, room: int, passed: bool) -> None:
        self.passes.add(passed)
        if passed:
            self._unmeasured.append(room)

    def crowded(self) -> bool:
        """Whether so many rooms pass the filter that a twin would fit among them."""
        share = self._candidates.length / self._candidates.oracle.n
        return share <= 0.5 and self.passes.evidence_of_double(share) > SURE_OF_CROWD

    async def likely(self) -> bool:
        """Given a crowd, measure rooms that passed until it is clear what the crowd is made of."""
        length, n = self._candidates.length, self._candidates.oracle.n
        share = length / max(2 * length, n * self.passes.rate)
        while True:
            evidence = self._full_length.evidence_of_double(share)
            if not (SURE_OF_NO_TWIN < evidence < SURE_OF_TWIN and self._unmeasured):
                return evidence >= SURE_OF_TWIN
            room = self._unmeasured.pop()
            self.measured.add(room)
            self._full_length.add(not await self._candidates.drop_if_short(room))
