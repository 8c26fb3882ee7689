"""The odds for a dango that was never in a failed test.

An undecided dango is *bad* for one move (a repeat for taking, a last copy for dropping), or it is
*free*: safe for both. It starts free, may turn bad as others of its colour move, and stays so.

Picture the pool spread evenly over [0, 1]. Drops eat that interval from the bottom, and takes from
the top. A dango is free if none of the others of its colour lies above `high`, and not all of them
lie below `low`. Passed tests move those two ends, and failed ones move nothing.
"""

from askloop_agents.dango.deductions import Move

TINY = 1e-9
"""The floor under every weight, so that no reply is impossible to the model."""


class Prior:
    def __init__(self, pool_size: int, copies: int) -> None:
        self._pool_size = pool_size
        self._others = copies - 1
        self._low, self._high = 0.0, 1.0
        self.free = 1.0
        """The weight of being free."""
        self.level = dict.fromkeys(Move, 0.0)
        """The weight of being bad for each move. It only rises, so it also serves as a clock."""

    def spoiled(self, move: Move, moved: float) -> float:
        """The share of the free dangos that would turn bad if `moved` of them made this move."""
        low, high = self._ends_after(move, moved)
        return 1 - self._free_between(low, high) / self.free

    def advance(self, move: Move, moved: float) -> None:
        """That many free dangos have made this move."""
        self._low, self._high = self._ends_after(move, moved)
        still_free = self._free_between(self._low, self._high)
        self.level[move] += self.free - still_free
        self.free = still_free

    def _ends_after(self, move: Move, moved: float) -> tuple[float, float]:
        low, high = self._low, self._high
        step = min(moved / (self._pool_size * self.free), 0.9 * (high - low))  # they never meet
        return (low + step, high) if move is Move.DROP else (low, high - step)

    def _free_between(self, low: float, high: float) -> float:
        return max(high**self._others - low**self._others, TINY)
