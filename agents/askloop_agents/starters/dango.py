"""Super Dango Maker, a stick at a time. `askloop list dango` prints the rules."""

import os
import random

WIDTH = 6  # a set is kept as text, ready to print, with this many characters to a dango


def holds_a_stick(dangos: str) -> bool:
    print(f"? {len(dangos) // WIDTH}{dangos}", flush=True)
    return int(input()) > 0


random.seed(os.environ.get("ASKLOOP_SEED"))
n, m = map(int, input().split())
pool = [f"{dango:{WIDTH}}" for dango in range(1, n * m + 1)]
for _ in range(m):
    # Take random dangos until they hold a stick, then drop each that it can do without.
    random.shuffle(pool)
    stick = ""
    while not holds_a_stick(stick):
        stick += "".join(pool.pop() for _ in range(n))
    for i in reversed(range(0, len(stick), WIDTH)):
        if holds_a_stick(fewer := stick[:i] + stick[i + WIDTH :]):
            pool.append(stick[i : i + WIDTH])
            stick = fewer
    print(f"!{stick}", flush=True)
