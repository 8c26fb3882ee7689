"""The three questions from which `best` is built."""

from collections.abc import Iterable

from askloop import Judge
from askloop_agents.hotel.prices import first_split


class Oracle:
    def __init__(self, judge: Judge, n: int) -> None:
        self.judge = judge
        self.n = n
        self.rooms = range(1, n + 1)

    async def lands(self, start: int, steps: int, rooms: list[int]) -> bool:
        return bool(await self.judge.ask("?", start, steps, len(rooms), rooms))

    async def returns(self, room: int, steps: int) -> bool:
        """True if the room is on a cycle whose length divides `steps`."""
        return bool(await self.judge.ask("?", room, steps, 1, room))

    async def search(self, start: int, steps: int, rooms: list[int]) -> int:
        """Where the steps lead, given that it is one of these rooms."""
        while len(rooms) > 1:
            split = first_split(len(rooms))
            asked, others = rooms[:split], rooms[split:]
            rooms = asked if await self.lands(start, steps, asked) else others
        return rooms[0]

    def shuffled(self, rooms: Iterable[int]) -> list[int]:
        """Every scan is in random order, so that its start is a fair sample of the rest."""
        order = sorted(rooms)
        self.judge.rng.shuffle(order)
        return order
