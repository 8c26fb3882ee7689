"""Hotel as the contest's editorial solves it.

Binary searches find an arc of room 1's cycle. A room that lands on the arc after as many steps as
the arc is long extends it backwards, so each sweep over the rooms doubles it. Once the arc covers
the cycle, a room is in the answer exactly if n steps take it there.
"""

from collections.abc import Collection

from askloop import Judge

SEARCHED_ARC = 63  # three doublings then cover the longest cycle


async def textbook(judge: Judge) -> None:
    n = await judge.read_int()

    async def lands(start: int, steps: int, rooms: Collection[int]) -> bool:
        return bool(await judge.ask("?", start, steps, len(rooms), rooms))

    async def search(start: int, steps: int) -> int:
        rooms = range(1, n + 1)
        while half := len(rooms) // 2:
            rooms = rooms[:half] if await lands(start, steps, rooms[:half]) else rooms[half:]
        return rooms[0]

    async def sweep(steps: int, known: list[int]) -> list[int]:
        others = sorted(set(range(1, n + 1)).difference(known))
        return [room for room in others if await lands(room, steps, known)]

    judge.phase("search an arc")
    known = [await search(1, n)]
    while len(known) < SEARCHED_ARC and (room := await search(known[-1], 1)) != known[0]:
        known.append(room)
    judge.log.info("arc searched", length=len(known))

    judge.phase("double the arc")
    arc = SEARCHED_ARC
    while arc <= len(known) < n:  # too few new rooms mean that the arc has met its own end
        known += await sweep(arc, known)
        arc *= 2
    judge.log.info("cycle covered", known=len(known))

    judge.phase("sweep the rest")
    known += await sweep(n, known)
    await judge.send("!", len(known), known)
