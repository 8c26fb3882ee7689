"""How many steps to give a room to reach home. Fewer are cheaper, but a miss may need a retest."""

from math import ceil, sqrt

from askloop_agents.hotel.plans.tally import Tally
from askloop_agents.hotel.proofs.census import Census

NEARLY_ALL = 0.97
# What the guess is multiplied by after a success, before and after its first miss, and at a miss.
FAST_SHRINK, SLOW_SHRINK, GROWTH = 0.85, 0.995, 2


class DepthGuess:
    def __init__(self, census: Census) -> None:
        self._census = census
        self._own = Tally()
        self._usual = float(census.sure_steps)  # enough for nearly every own room
        self._shrink = FAST_SHRINK

    @property
    def expects_own(self) -> bool:
        """Whether misses are so rare that it pays to use few steps, and retest each miss."""
        return self._own.hits > 0 and self._own.rate >= NEARLY_ALL

    def steps(self, waiting: int) -> int:
        census, own = self._census, self._own
        if self.expects_own:
            return min(census.sure_steps, ceil(self._usual))
        # Misses are common, so make them final: exceed the own tail rooms that will be found.
        most_to_come = waiting * (own.hits + 3 * sqrt(own.hits) + 6) / (own.trials + 1)
        return min(census.sure_steps, census.own_tail_rooms + 1 + ceil(most_to_come))

    def note(self, own: bool) -> None:
        if own and self.expects_own:
            self._usual *= self._shrink
        self._own.add(own)

    def fell_short(self) -> None:
        self._usual = min(max(1, self._usual) * GROWTH, self._census.sure_steps)
        self._shrink = SLOW_SHRINK
