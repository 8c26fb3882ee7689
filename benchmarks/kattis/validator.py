#!/usr/bin/env python3
"""Secure Password's interactor, in the Kattis convention, for the other tools to run."""

import sys
from functools import reduce
from itertools import accumulate
from operator import or_
from pathlib import Path

ACCEPT, REJECT = 42, 43

n, *values = map(int, Path(sys.argv[1]).read_text().split())
print(n, flush=True)
for asked in range(14):
    command, *words = input().split()
    numbers = list(map(int, words))
    if command == "!":
        before = [0, *accumulate(values, or_)]
        after = [0, *accumulate(reversed(values), or_)]
        right = numbers == [before[i] | after[n - 1 - i] for i in range(n)]
        sys.exit(ACCEPT if right else REJECT)
    count, *indices = numbers
    legal = count == len(indices) == len(set(indices)) and min(indices) >= 1 and max(indices) <= n
    if asked == 13 or not legal:
        sys.exit(REJECT)
    print(reduce(or_, (values[i - 1] for i in indices)), flush=True)
