"""The Scout's driver as its commands meet it: one is taken in each cycle, from a queue that keeps the last five."""

from collections import deque


def taken(sent, rate=50.0, phase=0.0):
    """`sent` are pairs of a time and a command. Gives the time sent, the time taken and the command of each."""
    coming, queue, result = deque(sorted(sent, key=lambda pair: pair[0])), deque(maxlen=5), []
    now = coming[0][0] + phase / rate
    while coming or queue:
        while coming and coming[0][0] <= now:
            queue.append(coming.popleft())
        if queue:
            t, command = queue.popleft()
            result.append((t, now, command))
        now += 1 / rate
    return result


def longest_wait(sent, rate=50.0):
    """In cycles of the driver, whatever its phase. One is the least that polling allows; a full queue gives five."""
    return rate * max(end - t for phase in range(10) for t, end, _ in taken(sent, rate, phase / 10))
