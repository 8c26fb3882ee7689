"""A bet that one tail holds every room off the cycle, so that its far end proves them all own."""

from askloop_agents.hotel.proofs.census import Census

FEWEST_ROOMS = 60  # with fewer left to test, finding the gate would cost more than it saves


def suggests_one_tail(census: Census, depth: int) -> bool:
    """Given an own room that is more than `depth` steps from the cycle."""
    off_cycle = census.oracle.n - census.length
    return 2 * depth > off_cycle and not census.foreign and len(census.unproved) >= FEWEST_ROOMS


async def follow_tail(census: Census, room: int, depth: int) -> None:
    """Find the gate, the last room on this one's way home, and then the tail's far end."""
    oracle = census.oracle
    oracle.judge.phase("follow the tail")
    too_few, enough = depth, census.sure_steps
    while too_few + 1 < enough:
        steps = (too_few + enough) // 2
        if await oracle.lands(room, steps, census.home):
            enough = steps
        else:
            too_few = steps
    gate = await oracle.search(room, too_few, oracle.shuffled(set(oracle.rooms) - {*census.home}))
    found = await census.reaches_home(gate, 1) and await census.find_far_end(gate)
    oracle.judge.log.info("tail followed", gate=gate, holds_every_room=found)
