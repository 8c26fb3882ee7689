"""Sorting the rooms off the own cycle into own and foreign, each by the cheapest test."""

from askloop_agents.hotel.plans.depth import DepthGuess
from askloop_agents.hotel.plans.foreign import Shortcuts, count_twins
from askloop_agents.hotel.plans.long_tail import follow_tail, suggests_one_tail
from askloop_agents.hotel.proofs.census import Census


async def sort_rooms(census: Census) -> None:
    await count_twins(census)
    shortcuts, depth = Shortcuts(census), DepthGuess(census)
    queue = census.oracle.shuffled(census.unproved - census.foreign)
    queue.sort(key=lambda room: room not in census.chain)  # chained rooms may never need a test
    may_be_one_tail = True

    while queue and not census.complete:
        census.oracle.judge.phase("sort the rest")
        room = queue.pop()
        if await shortcuts.catch(room):
            depth.note(own=False)
            continue

        steps = depth.steps(len(queue))
        own = await census.reaches_home(room, steps)
        if not own and room not in census.foreign and depth.expects_own:
            own = await census.reaches_home(room, census.sure_steps)
            if own:
                depth.fell_short()
                if may_be_one_tail and suggests_one_tail(census, steps):
                    may_be_one_tail = False
                    await follow_tail(census, room, steps)
        depth.note(own)
        await shortcuts.learn(room, own, len(queue))
