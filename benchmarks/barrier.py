"""The `best` agents, held back until a whole crowd of episodes is live."""

import trio

import askloop_agents.dango
import askloop_agents.hotel
import askloop_agents.password

CROWD = 10_000
arrived = 0
everyone = trio.Event()


def _held_back(agent):
    async def held(judge):
        global arrived
        arrived += 1
        if arrived == CROWD:
            everyone.set()
        await everyone.wait()
        await agent(judge)

    return held


dango = _held_back(askloop_agents.dango.best)
hotel = _held_back(askloop_agents.hotel.best)
password = _held_back(askloop_agents.password.best)
