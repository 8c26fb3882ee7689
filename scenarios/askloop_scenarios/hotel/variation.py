"""Cases near a given one: smaller ones to shrink a failure, and random ones to raise a cost."""

from collections.abc import Callable, Iterator

from numpy.random import Generator

from askloop import Rows
from askloop_scenarios.hotel.graph import Graph, Teleports, as_rows
from askloop_scenarios.hotel.rules import MIN_N


def shrink(teleports: Teleports) -> Iterator[Rows]:
    """Cases with fewer rooms or lower values, the boldest first."""
    tried = {tuple(teleports)}
    for smaller in _smaller(teleports):
        if tuple(smaller) not in tried:
            tried.add(tuple(smaller))
            yield as_rows(smaller)


def mutate(teleports: Teleports, rng: Generator) -> Rows:
    """The same rooms after one random change, which may be small or reshape the whole hotel."""
    graph, changed = Graph(teleports), list(teleports)
    while changed == teleports:
        _MUTATIONS[rng.integers(len(_MUTATIONS))](changed, graph, rng)
    return as_rows(changed)


def _smaller(teleports: Teleports) -> Iterator[Teleports]:
    n, graph = len(teleports), Graph(teleports)
    depth = graph.depth.__getitem__
    # Each component together, cycle first, so that a run of rooms is a part of the shape.
    order = [
        room
        for cycle in graph.cycles
        for room in cycle + sorted(graph.component(cycle[0]), key=depth)[len(cycle) :]
    ]
    # Plain labels come first, since many removals then give the same case.
    yield [0] * n
    tidy = _relabelled(teleports, [0, *(room for room in order if room != 0)])
    if tidy < teleports:
        yield tidy
    for gone in _removals(graph, order):
        if n - len(gone) >= MIN_N:
            yield _without(teleports, gone)

    size = n
    while (size := size // 2) > 1:
        for end in range(n, size - 1, -size):
            yield [*teleports[: end - size], *[0] * size, *teleports[end:]]
    for room, target in enumerate(teleports):
        for lower in sorted({0, room, target // 2, target - 1}):
            if 0 <= lower < target:
                yield [*teleports[:room], lower, *teleports[room + 1 :]]


def _removals(graph: Graph, order: list[int]) -> Iterator[set[int]]:
    yield set(order).difference(graph.component(0))
    yield {room for room in order if graph.depth[room]}
    size = len(order)
    while size := size // 2:
        for end in range(len(order), 0, -size):
            yield set(order[max(0, end - size) : end])
        # From every cycle at once, so that cycles of equal length stay equal.
        yield {room for cycle in graph.cycles if len(cycle) > size for room in cycle[-size:]}


def _without(teleports: Teleports, gone: set[int]) -> Teleports:
    """A teleport into a removed room carries on to the next room left, if there is one."""

    def next_left(room: int, otherwise: int) -> int:
        for _ in range(len(gone) + 1):
            if room not in gone:
                return room
            room = teleports[room]
        return otherwise

    left = [room for room in range(len(teleports)) if room not in gone]
    first = next_left(0, otherwise=left[0])
    bridged = list(teleports)
    for room in left:
        bridged[room] = next_left(teleports[room], otherwise=room)
    return _relabelled(bridged, [first, *(room for room in left if room != first)])


def _relabelled(teleports: Teleports, order: list[int]) -> Teleports:
    label = {room: new for new, room in enumerate(order)}
    return [label[teleports[room]] for room in order]


def _redirect(teleports: Teleports, graph: Graph, rng: Generator) -> None:
    room, target = rng.integers(len(teleports), size=2).tolist()
    teleports[room] = target


def _split_or_merge(teleports: Teleports, graph: Graph, rng: Generator) -> None:
    """Swapping where two cycle rooms lead splits their cycle, or merges their two."""
    a, b = rng.choice([room for cycle in graph.cycles for room in cycle], 2).tolist()
    teleports[a], teleports[b] = teleports[b], teleports[a]


def _lengthen(teleports: Teleports, graph: Graph, rng: Generator) -> None:
    """Lengthen room 1's cycle, and each other of its length, with tail rooms."""
    cycles, spare = _cycle_and_twins(graph), _tail_rooms(graph, rng)
    more = _some(rng, len(spare) // len(cycles))
    for cycle in cycles:
        _close(teleports, cycle + [spare.pop() for _ in range(more)])


def _shorten(teleports: Teleports, graph: Graph, rng: Generator) -> None:
    """Shorten room 1's cycle, and each other of its length. The rooms cut out become a tail."""
    length = len(graph.cycles[0]) - _some(rng, len(graph.cycles[0]) - 1)
    for cycle in _cycle_and_twins(graph):
        _close(teleports, cycle[:length])


def _copy_cycle(teleports: Teleports, graph: Graph, rng: Generator) -> None:
    """Make a twin of room 1's cycle, from tail rooms while they last and then from other cycles."""
    own, *others = graph.cycles
    spare = _tail_rooms(graph, rng) + [room for cycle in others for room in cycle]
    _close(teleports, spare[: len(own)])


def _add_cycle(teleports: Teleports, graph: Graph, rng: Generator) -> None:
    spare = _tail_rooms(graph, rng)
    _close(teleports, spare[: _some(rng, len(spare))])


def _string_tail(teleports: Teleports, graph: Graph, rng: Generator) -> None:
    """Line up some tail rooms as one tail, on any cycle."""
    spare, ahead = _tail_rooms(graph, rng), graph.cycles[rng.integers(len(graph.cycles))][0]
    for room in spare[: _some(rng, len(spare))]:
        teleports[room], ahead = ahead, room


_MUTATIONS: list[Callable[[Teleports, Graph, Generator], None]] = [
    _redirect,
    _split_or_merge,
    _lengthen,
    _shorten,
    _copy_cycle,
    _add_cycle,
    _string_tail,
]


def _cycle_and_twins(graph: Graph) -> list[list[int]]:
    return [cycle for cycle in graph.cycles if len(cycle) == len(graph.cycles[0])]


def _tail_rooms(graph: Graph, rng: Generator) -> list[int]:
    rooms = [room for room, depth in enumerate(graph.depth) if depth]
    rng.shuffle(rooms)
    return rooms


def _some(rng: Generator, most: int) -> int:
    """From 1 to `most`, with every order of magnitude as likely. 0 if `most` is."""
    return min(most, int((most + 1) ** rng.random()))


def _close(teleports: Teleports, cycle: list[int]) -> None:
    for room, target in zip(cycle, cycle[1:] + cycle[:1], strict=True):
        teleports[room] = target
