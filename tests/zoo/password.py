"""Secure Password solvers with one bug each."""

from itertools import combinations, islice


async def _solve(judge, n, queries, codes):
    """Right if each index has a code, and no code is a subset of another."""
    password = [0] * n
    for query in range(queries):
        if asked := [i + 1 for i, code in enumerate(codes) if query in code]:
            union = await judge.ask("?", len(asked), asked)
            for i, code in enumerate(codes):
                if query not in code:
                    password[i] |= union
    return password


def _halves(n, queries):
    return list(islice(combinations(range(queries), queries // 2), n))


async def fourteenth_query(judge):
    """Takes a wider code than it needs once n passes 700."""
    n = await judge.read_int()
    queries = 13 if n <= 700 else 14
    codes = list(combinations(range(queries), queries // 2))
    await judge.send("!", await _solve(judge, n, queries, codes[: n - 1] + codes[-1:]))


async def two_queries_a_bit(judge):
    """Asks about both sides of each bit of the index, which is 14 queries from n = 65."""
    n = await judge.read_int()
    bits = (n - 1).bit_length()
    codes = [{2 * bit + (i >> bit & 1) for bit in range(bits)} for i in range(n)]
    await judge.send("!", await _solve(judge, n, 2 * bits, codes))


async def too_few_codes(judge):
    """Uses 12 queries, whose 924 codes it hands out round and round."""
    n = await judge.read_int()
    await judge.send("!", await _solve(judge, n, 12, (2 * _halves(n, 12))[:n]))


async def through_a_float(judge):
    """Rounds its answers to 53 bits."""
    n = await judge.read_int()
    password = await _solve(judge, n, 13, _halves(n, 13))
    await judge.send("!", [int(float(value)) for value in password])
