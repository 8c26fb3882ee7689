"""Hotel, by finding every teleporter. `askloop list hotel` prints the rules."""

n = int(input())
group = list(range(n + 1))  # rooms that are known to be joined share a label
for room in range(1, n + 1):
    options = range(1, n + 1)
    while len(options) > 1:
        half, rest = options[: len(options) // 2], options[len(options) // 2 :]
        print("?", room, 1, len(half), *half, flush=True)
        options = half if int(input()) else rest
    old, new = group[room], group[options[0]]
    group = [new if label == old else label for label in group]
answer = [room for room in range(1, n + 1) if group[room] == group[1]]
print("!", len(answer), *answer, flush=True)
