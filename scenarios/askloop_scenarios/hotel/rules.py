"""Hotel (Codeforces 1854D, scored as in Frontier-CS 252)

Hidden     a_1..a_n, with 2 <= n <= 500 and 1 <= a_i <= n. Room i teleports
           to room a_i, which may be itself.
Case file  n, then the n values.
Opening    n
Query      ? u k s S_1 ... S_s    A room u, 1 <= k <= 10^9, and
                                  0 <= s <= n distinct rooms.
Reply      1 if exactly k teleports from u end in S, else 0.
           An invalid query gets -1.
Answer     ! c x_1 ... x_c        In any order, the rooms that can reach a
                                  room that room 1 can reach, 1 included.
Cost       5 + sqrt(s) + log10(k) for each query, with no limit on queries.
Score      If right, 100 up to a cost of 10,000, then falling in a straight
           line to 0 at 150,000.
"""

from math import log10, sqrt

from askloop import Fields, Solver, WrongAnswer
from askloop_scenarios.hotel.graph import Graph, Teleports

MIN_N, MAX_N = 2, 500
MAX_STEPS = 10**9
FULL_SCORE_COST, ZERO_SCORE_COST = 10_000, 150_000


def read_case(file: Fields) -> Teleports:
    n = file.integer("n", MIN_N, MAX_N)
    return [room - 1 for room in file.integers("a", n, 1, n).tolist()]


def score(cost: float) -> float:
    share = (ZERO_SCORE_COST - cost) / (ZERO_SCORE_COST - FULL_SCORE_COST)
    return 100 * min(1.0, max(0.0, share))


async def interact(solver: Solver, teleports: Teleports) -> float:
    n, graph = len(teleports), Graph(teleports)
    await solver.send(n)
    while (line := await solver.read_line()).word("?", "!") == "?":
        start = line.integer("start", 1, n)
        steps = line.integer("steps", 1, MAX_STEPS)
        count = line.integer("count", 0, n)
        rooms = line.distinct("rooms", count, 1, n).tolist()
        landing = graph.landing(start - 1, steps) + 1
        await solver.reply(int(landing in rooms), cost=5 + sqrt(count) + log10(steps))

    said = set(line.distinct("rooms", line.integer("count", 0, n), 1, n).tolist())
    line.end()
    expected = {room + 1 for room in graph.component(0)}
    if said != expected:
        raise WrongAnswer(_difference(said, expected))
    return score(solver.cost)


def _difference(said: set[int], expected: set[int]) -> str:
    slips = [
        f"{verb} {_some(rooms)}"
        for verb, rooms in (("left out", expected - said), ("wrongly named", said - expected))
        if rooms
    ]
    sizes = f"said {len(said)} room{'s' * (len(said) != 1)}, and the answer has {len(expected)}"
    return f"{sizes}: {'; '.join(slips)}"


def _some(rooms: set[int], shown: int = 5) -> str:
    listed = ", ".join(map(str, sorted(rooms)[:shown]))
    more = f" and {len(rooms) - shown} more" if len(rooms) > shown else ""
    return f"room{'s' * (len(rooms) > 1)} {listed}{more}"
