"""Folds events that repeat. The text and the picture both show the result."""

from typing import NamedTuple, Sequence

from tools.timeline.events import Event

LONGEST_PATTERN = 24  # events
FEWEST_REPEATS = 4  # Fewer are easier to read one by one.


class Block(NamedTuple):
    """Events that happened `times` times in a row. Times and addresses are the first round's."""

    events: Sequence[Event]
    times: int


def fold(events: Sequence[Event], last: int | None = None) -> list[Block]:
    """The last round of a pattern stays unfolded, so that it shows what came just before a change.
    With `last`, only the final blocks are returned, which hold at most that many events."""
    keys = [(event.kind, event.lane, event.text) for event in events]
    blocks, start = [], 0
    while start < len(keys):
        length, times = _pattern_at(keys, start)
        blocks.append(Block(events[start:start + length], times))
        start += length * times
    if last is not None:
        first = len(blocks)
        while first and (last := last - len(blocks[first - 1].events)) >= 0:
            first -= 1
        del blocks[:first]
    return blocks


def _pattern_at(keys: Sequence[object], start: int) -> tuple[int, int]:
    """The length of the pattern that covers most events from `start`, and the rounds to fold."""
    best = (1, 1)
    for length in range(1, LONGEST_PATTERN + 1):
        end = start + length
        while end < len(keys) and keys[end] == keys[end - length]:
            end += 1
        rounds = (end - start) // length
        if rounds >= FEWEST_REPEATS and length * (rounds - 1) > best[0] * best[1]:
            best = (length, rounds - 1)
            if end - start > 2 * LONGEST_PATTERN:
                break  # No longer pattern can differ from this one.
    return best
