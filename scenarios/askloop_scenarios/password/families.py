"""Kinds of Secure Password case."""

import numpy as np
from numpy.random import Generator

from askloop import Rows
from askloop_scenarios.password.rules import BITS, MAX_VALUE


def random(rng: Generator, n: int) -> Rows:
    """Uniform 63-bit values."""
    return [n, rng.integers(0, MAX_VALUE, n, endpoint=True)]


def all_zero(rng: Generator, n: int) -> Rows:
    """Every value is 0."""
    return [n, np.zeros(n, np.int64)]


def all_ones(rng: Generator, n: int) -> Rows:
    """Every value is 2^63 - 1, so every bit is set."""
    return [n, np.full(n, MAX_VALUE)]


def single_owner(rng: Generator, n: int) -> Rows:
    """Each bit is set in just one value, so that a missed element shows."""
    values = np.zeros(n, np.int64)
    owners = rng.integers(0, n, BITS)
    owners[rng.choice(BITS, 2, replace=False)] = 0, n - 1  # where off-by-one slips bite
    np.bitwise_or.at(values, owners, 1 << np.arange(BITS))
    return [n, values]


def max_value(rng: Generator, n: int) -> Rows:
    """One value is 2^63 - 1, among small ones."""
    values = rng.integers(0, 256, n)
    values[rng.integers(n)] = MAX_VALUE
    return [n, values]


FAMILIES = {
    "random": random,
    "all-zero": all_zero,
    "all-ones": all_ones,
    "single-owner": single_owner,
    "max-value": max_value,
}
