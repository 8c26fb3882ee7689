"""What the replies prove about the next stick. Nothing here is a guess.

Each dango of the pool is taken for the stick, dropped, or undecided, and two things stay true:

1. The taken dangos all differ in colour.
2. The dangos that are not dropped hold every colour.

So the taken dangos are a stick once there are N, and so are the undropped once only N are left.
"""

from enum import StrEnum
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Dangos: TypeAlias = NDArray[np.int64]


class Move(StrEnum):
    """What to do with a batch of undecided dangos. A test asks whether that is safe."""

    TAKE = "take"
    """Unsafe if it would take a colour twice."""
    DROP = "drop"
    """Unsafe if it would drop the last copy of a colour."""


OPPOSITE = {Move.TAKE: Move.DROP, Move.DROP: Move.TAKE}


class Peel:
    """The search for one stick in a pool that has `copies` dangos of each colour."""

    def __init__(self, pool: Dangos, copies: int) -> None:
        n = len(pool) // copies
        in_pool = np.zeros(pool.max() + 1, np.bool_)
        in_pool[pool] = True
        self._pool = pool
        self._unmoved = {move: in_pool.copy() for move in Move}
        # Distinct colours cost the pool just one stick; a set with every colour makes one.
        self._sticks_if_safe = {Move.TAKE: copies - 1, Move.DROP: 1}
        self.room = {Move.TAKE: n, Move.DROP: len(pool) - n}
        """How many more dangos each move must get."""

    @property
    def finished(self) -> bool:
        return 0 in self.room.values()

    def query(self, move: Move, batch: Dangos) -> Dangos:
        """The pool, less the batch and all that has made this move before."""
        asked = self._unmoved[move].copy()
        asked[batch] = False
        return asked.nonzero()[0]

    def deduce(self, move: Move, batch: Dangos, sticks: int) -> bool:
        """Apply the reply to `query(move, batch)`, and say whether the test passed."""
        passed = sticks >= self._sticks_if_safe[move]
        if passed:
            self._make(move, batch)
        elif len(batch) == 1:
            # The colour of a last copy is not yet taken, and a repeat is no last copy.
            self._make(OPPOSITE[move], batch)
        return passed

    def stick(self) -> Dangos:
        if self.room[Move.TAKE] == 0:
            return self._pool[~self._unmoved[Move.TAKE][self._pool]]
        return self._pool[self._unmoved[Move.DROP][self._pool]]

    def _make(self, move: Move, batch: Dangos) -> None:
        self._unmoved[move][batch] = False
        self.room[move] -= len(batch)
