"""Secure Password. `askloop list password` prints the rules."""

from askloop import Judge


async def solve(judge: Judge) -> None:
    n = await judge.read_int()
    # Each index gets 6 of the 13 queries, so no index's queries include all of another's.
    codes = [code for code in range(1 << 13) if code.bit_count() == 6][:n]
    password = [0] * n
    for query in range(13):
        if asked := [i + 1 for i in range(n) if codes[i] >> query & 1]:
            reply = await judge.ask("?", len(asked), asked)
            for i in range(n):
                if not codes[i] >> query & 1:
                    password[i] |= reply
    await judge.send("!", password)
