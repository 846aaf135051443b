"""Answers to the lab `slowticks`, which are model-labelled. ../answers.py explains the rows."""

from tests.labs.snippets import CLI, STI, TURNED_ON

UNTOUCHED = "nothing is gathered yet"
EDITED = "plain"

MISTAKES = [
    ("left over carried", "sum -= SLOW_TICK_LENGTH", "sum = 0"),
    ("more than one slow tick", "while", "if"),
    ("a > for a >=", ">=", ">"),
    ("does not save the FPU", "uint64_t sum", "double sum"),
    ("is the sum made in 64?", "+ length", "+ (uint32_t)length"),
    ("remembered outside *slow", "uint64_t sum = slow->remainder + length;",
     "static uint64_t sum; sum += length;"),
    ("through all of its 32 bits", "slow->count++",
     "slow->count = (slow->count + 1) % 1573040"),
    ("memory next to *slow", "slow->remainder = sum", "*(uint64_t *)&slow->remainder = sum"),
    (TURNED_ON, "slow->count++;", CLI + "slow->count++;" + STI),
    ("one unit less than a slow tick", "sum >= SLOW_TICK_LENGTH", "sum >= UINT32_MAX",
     "sum -= SLOW_TICK_LENGTH", "sum -= sum == UINT32_MAX ? sum : SLOW_TICK_LENGTH"),
    ("two lengths of 0", "+ length", "+ (length ? length : SLOW_TICK_LENGTH)"),
    ("does every unit end up", "+ length", "+ length / 2"),
]

LOSSES = [
    (["lost ticks"], "while", "if"),
]
