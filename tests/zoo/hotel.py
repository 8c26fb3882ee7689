"""Hotel solvers with one bug each."""


async def _landing(judge, n, start, steps):
    rooms = range(1, n + 1)
    while half := len(rooms) // 2:
        inside = await judge.ask("?", start, steps, half, rooms[:half])
        rooms = rooms[:half] if inside else rooms[half:]
    return rooms[0]


async def _cycle(judge, n, longest):
    cycle = [await _landing(judge, n, 1, n)]
    while len(cycle) < longest and (room := await _landing(judge, n, cycle[-1], 1)) != cycle[0]:
        cycle.append(room)
    return cycle


async def _answer(judge, n, cycle, steps):
    """Right if `cycle` is all of room 1's, and `steps` cover the longest tail."""
    rooms = [
        room
        for room in range(1, n + 1)
        if room in cycle or await judge.ask("?", room, steps, len(cycle), cycle)
    ]
    await judge.send("!", len(rooms), rooms)


async def every_room(judge):
    """Takes the hotel to be connected."""
    n = await judge.read_int()
    await judge.send("!", n, range(1, n + 1))


async def short_tail(judge):
    """Takes one step fewer than the longest tail can need."""
    n = await judge.read_int()
    cycle = await _cycle(judge, n, n)
    await _answer(judge, n, cycle, max(1, n - len(cycle) - 1))


async def room_one_on_the_cycle(judge):
    """Walks from room 1 until it comes back, and gives up after n steps."""
    n = await judge.read_int()
    walk = [1]
    while len(walk) <= n and (room := await _landing(judge, n, walk[-1], 1)) != 1:
        walk.append(room)
    await _answer(judge, n, walk, n)


async def never_doubles(judge):
    """Finds 63 rooms of the cycle, as the editorial does, but forgets to extend them."""
    n = await judge.read_int()
    await _answer(judge, n, await _cycle(judge, n, 63), n)
