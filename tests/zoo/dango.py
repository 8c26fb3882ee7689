"""Super Dango Maker solvers with one bug each."""


async def _peel(judge, left):
    """One stick: drop each dango that the others can do without."""
    stick = list(left)
    for dango in left:
        others = [other for other in stick if other != dango]
        if await judge.ask("?", len(others), others):
            stick = others
    return stick


async def trusts_the_order(judge):
    """Takes each block of N dangos to be a stick, as in the sample."""
    n, m = await judge.read_ints(2)
    for first in range(1, n * m + 1, n):
        await judge.send("!", range(first, first + n))


async def crashes_on_one_stick(judge):
    """Finds the last stick from the one before it, which is not there when M = 1."""
    n, m = await judge.read_ints(2)
    left = list(range(1, n * m + 1))
    for _ in range(m - 1):
        stick = await _peel(judge, left)
        await judge.send("!", stick)
        left = rest = [dango for dango in left if dango not in stick]
    await judge.send("!", rest)


async def forgets_earlier_sticks(judge):
    """Leaves out only the latest stick, so the third can reuse the first."""
    n, m = await judge.read_ints(2)
    stick = []
    for _ in range(m):
        stick = await _peel(judge, [dango for dango in range(1, n * m + 1) if dango not in stick])
        await judge.send("!", stick)
