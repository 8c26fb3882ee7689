"""What a query costs, and what searches and walks are expected to."""

from functools import cache
from math import ceil, log10, sqrt
from typing import NamedTuple

import numpy as np

MAX_ROOMS = 500
MAX_STEPS = 10**9
STRIDES = (1, 2, 4)


class Walk(NamedTuple):
    price: float
    stride: int


class _Search(NamedTuple):
    split: int  # how many rooms to ask about first
    price: float  # at one step a query
    queries: float


def query_price(rooms: float, steps: float) -> float:
    return 5 + sqrt(rooms) + log10(steps)


def first_split(rooms: int) -> int:
    """How many of the rooms a search asks about. Small sets are cheap, so it is under half."""
    return _searches()[rooms].split


def search_price(rooms: int, steps: int) -> float:
    search = _searches()[rooms]
    return search.price + search.queries * log10(steps)


def cheapest_walk(length: int, candidates: int) -> Walk:
    return min(Walk(_walk_price(length, candidates, stride), stride) for stride in STRIDES)


def _walk_price(length: int, candidates: int, stride: int) -> float:
    known = ceil(length / stride)
    price = sum(search_price(candidates - found, stride) for found in range(1, known))
    while stride := stride // 2:
        price += (candidates - known) * query_price(known, stride)
        known = ceil(length / stride)
    return price


@cache
def _searches() -> list[_Search]:
    """The cheapest search among each number of rooms, all equally likely."""
    table = [_Search(0, 0, 0)] * 2
    sizes = np.arange(MAX_ROOMS + 1)
    asking = 5 + np.sqrt(sizes)
    totals = np.zeros(MAX_ROOMS + 1)  # each search's price, summed over the rooms it may end on
    for rooms in range(2, MAX_ROOMS + 1):
        by_split = rooms * asking[1:rooms] + totals[1:rooms] + totals[rooms - 1 : 0 : -1]
        split = int(by_split.argmin()) + 1
        totals[rooms] = total = float(by_split[split - 1])
        later = sum(part * table[part].queries for part in (split, rooms - split))
        table.append(_Search(split, total / rooms, 1 + later / rooms))
    return table
