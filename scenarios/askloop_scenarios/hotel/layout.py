"""Where to draw each room: every cycle is a ring, with its trees fanning outward.

Points are complex numbers, in units of about the gap between two rooms.
"""

from cmath import rect
from dataclasses import dataclass
from math import sqrt, tau

from askloop_scenarios.hotel.graph import Graph, Teleports

SMALLEST_RING = 0.45
LEVEL_GAP = 1.2
WIDEST_FAN = tau / 3
LONG_TAIL = 25  # levels of a single room, from which they are wound into a spiral
SPIRAL_GAP = 2.5
MARGIN = 0.7


@dataclass
class Figure:
    """One component."""

    cycle: list[int]
    radius: float
    centre: complex
    places: dict[int, complex]

    def move(self, by: complex) -> None:
        self.centre += by
        self.places = {room: place + by for room, place in self.places.items()}

    def bounds(self) -> tuple[complex, complex]:
        """The top left corner, and the size."""
        ring = complex(self.radius, self.radius)
        points = [*self.places.values(), self.centre - ring, self.centre + ring]
        xs, ys = [point.real for point in points], [point.imag for point in points]
        corner = complex(min(xs) - MARGIN, min(ys) - MARGIN)
        return corner, complex(max(xs) + MARGIN, max(ys) + MARGIN) - corner


def lay_out(teleports: Teleports) -> tuple[list[Figure], complex]:
    """The components in rows, room 1's first, and the size of the whole."""
    graph = Graph(teleports)
    children: list[list[int]] = [[] for _ in teleports]
    leaves = [0] * len(teleports)
    for room in sorted(range(len(teleports)), key=graph.depth.__getitem__, reverse=True):
        leaves[room] = max(1, leaves[room])
        if graph.depth[room]:
            children[teleports[room]].append(room)
            leaves[teleports[room]] += leaves[room]

    own, *others = (_figure(cycle, children, leaves) for cycle in graph.cycles)
    figures = [own, *sorted(others, key=lambda figure: -figure.bounds()[1].imag)]
    return figures, _pack(figures)


def _figure(cycle: list[int], children: list[list[int]], leaves: list[int]) -> Figure:
    total = sum(leaves[room] for room in cycle)
    ring = max(SMALLEST_RING, sqrt(total * len(cycle)) * LEVEL_GAP / tau)
    per_leaf = min(tau / total, WIDEST_FAN / max(leaves[room] for room in cycle))

    levels = [_fan(cycle, tau / 2, tau / total, leaves)]
    while level := {
        child: angle
        for room, middle in levels[-1].items()
        for child, angle in _fan(children[room], middle, per_leaf, leaves).items()
    }:
        levels.append(level)

    wound = sum(len(level) == 1 for level in levels) >= LONG_TAIL
    clear_of_ring = 1.15 * ring + SPIRAL_GAP
    places: dict[int, complex] = {}
    radius, turn = ring, 0.0
    for depth, level in enumerate(levels):
        if depth and wound and len(level) == 1 and radius > clear_of_ring:
            turn += LEVEL_GAP / radius
            radius += SPIRAL_GAP * LEVEL_GAP / radius / tau
        elif depth:
            radius += max(LEVEL_GAP, sqrt(len(level)) / 2)
        places |= {room: rect(radius, angle + turn) for room, angle in level.items()}
    return Figure(cycle, ring, 0j, places)


def _fan(rooms: list[int], middle: float, per_leaf: float, leaves: list[int]) -> dict[int, float]:
    """An angle for each room, in the middle of a wedge as wide as its leaves need."""
    edge = middle - per_leaf * sum(leaves[room] for room in rooms) / 2
    angles = {}
    for room in rooms:
        angles[room] = edge + per_leaf * leaves[room] / 2
        edge += per_leaf * leaves[room]
    return angles


def _pack(figures: list[Figure]) -> complex:
    boxes = [figure.bounds() for figure in figures]
    row_width = 1.5 * sqrt(sum(size.real * size.imag for _, size in boxes))
    x = top = width = height = 0.0
    for figure, (corner, size) in zip(figures, boxes, strict=True):
        if x and x + size.real > row_width:
            x, top = 0, height
        figure.move(complex(x, top) - corner)
        x += size.real
        width, height = max(width, x), max(height, top + size.imag)
    return complex(width, height)
