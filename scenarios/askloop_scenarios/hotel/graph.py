"""The shape of a hotel: cycles, with trees that lead onto them. Rooms count from 0 here."""

from typing import TypeAlias

from askloop import Rows

Teleports: TypeAlias = list[int]
"""For each room, the room that it teleports to."""


def as_rows(teleports: Teleports) -> Rows:
    """The case file, in which rooms count from 1."""
    return [len(teleports), [room + 1 for room in teleports]]


class Graph:
    """Where any number of teleports leads from any room, in constant time."""

    __slots__ = ("_cycle", "_place", "_route", "cycles", "depth")

    def __init__(self, teleports: Teleports) -> None:
        n = len(teleports)
        self.cycles: list[list[int]] = []
        """Each in teleport order. The first is the one that room 0 reaches."""
        self.depth = [0] * n
        """How many teleports take each room onto its cycle."""
        self._cycle: list[list[int]] = [[]] * n
        self._place = [0] * n  # where on its cycle a room would be, were its tail wound round it
        self._route: list[list[int]] = [[]] * n  # a room's tail, by depth; shared along a branch

        seen = bytearray(n)
        for room in range(n):
            trail = []
            while not seen[room]:
                seen[room] = True
                trail.append(room)
                room = teleports[room]
            if not self._cycle[room]:
                closed_at = trail.index(room)
                self._add_cycle(trail[closed_at:])
                del trail[closed_at:]
            if trail:
                self._add_branch(trail[::-1], room)

    def landing(self, room: int, steps: int) -> int:
        if steps < (depth := self.depth[room]):
            return self._route[room][depth - steps - 1]
        cycle = self._cycle[room]
        return cycle[(self._place[room] + steps) % len(cycle)]

    def component(self, room: int) -> list[int]:
        """The rooms that end on the same cycle as this one."""
        return [other for other, cycle in enumerate(self._cycle) if cycle is self._cycle[room]]

    def _add_cycle(self, cycle: list[int]) -> None:
        self.cycles.append(cycle)
        for place, room in enumerate(cycle):
            self._cycle[room], self._place[room] = cycle, place

    def _add_branch(self, branch: list[int], root: int) -> None:
        route = self._route[root][: self.depth[root]] + branch
        for height, room in enumerate(branch, 1):
            self.depth[room] = self.depth[root] + height
            self._place[room] = self._place[root] - height
            self._cycle[room], self._route[room] = self._cycle[root], route
