"""A bet that every room is own, placed near the end of the filter.

The last rooms to fail are chained, at a higher price. If all the other rooms then prove own, the
chained ones need no test of their own.
"""

from math import sqrt

from askloop_agents.hotel.prices import query_price
from askloop_agents.hotel.proofs.candidates import Candidates

SAMPLE = 6
USUAL_STEPS = 5  # that take a room in a tree to its cycle
SHALLOW = 16  # deeper rooms would land on the chain, and spoil it
HEDGE = 0.85  # the last links gain least if the bet is won, and lose most if it is not
SHORTEST = 30  # a shorter chain would not repay the sample


def chain_length(length: int, n: int) -> int:
    """How many rooms are worth chaining, if any."""
    filtered_per_link = n / (n - length)

    def pays(link: int) -> bool:
        return (sqrt(link) - 1) * filtered_per_link < query_price(min(link, length), USUAL_STEPS)

    links = round(HEDGE * sum(map(pays, range(1, n - length))))
    return links if links >= SHORTEST else 0


async def looks_all_own(candidates: Candidates) -> bool:
    """Whether some failed rooms all land among the candidates, as those in shallow own trees do."""
    oracle, rooms = candidates.oracle, sorted(candidates.rooms)
    if len(candidates.passed) >= candidates.length:
        return False
    for room in oracle.shuffled(candidates.failed)[:SAMPLE]:
        if not await oracle.lands(room, SHALLOW, rooms):
            return False
    return True
