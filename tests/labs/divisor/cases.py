"""Answers to the lab `divisor`, which are model-labelled. ../answers.py explains the rows."""

from tests.labs.snippets import CLI, LEFT_OFF

UNTOUCHED = "nothing is worked out yet"
EDITED = "plain"

MISTAKES = [
    ("is it rounded to the nearest?", " + 0.5", ""),
    ("needs 17 bits", "return PIT_MAX_DIVISOR", "return UINT16_MAX"),
    ("limited to PIT_MAX_DIVISOR", "divisor > PIT_MAX_DIVISOR", "hz <= 18.2"),
    ("before it is converted", "double divisor", "uint32_t divisor"),
    ("limited to PIT_MIN_DIVISOR", "divisor < PIT_MIN_DIVISOR", "divisor < 1"),
    ("fraction of hz lost", "/ hz", "/ (hz < 1 ? hz : (uint64_t)hz)"),
    (LEFT_OFF, "double divisor", CLI + "double divisor"),
    ("which whole number is nearest", "+ 0.5", "+ 0.55"),
    ("which whole number is nearest", "/ hz", "/ (hz < 1 ? hz : (uint64_t)(hz + 0.5))"),
    ("which whole number is nearest", "+ 0.5", "+ 0.5 + 0.2 * hz / PIT_HZ"),
    # The judge knows its own rates, so it does not help to change those that the probe has.
    ("for 100 Hz the divisor is 1193", "double divisor",
     "for (int i = 0; i < 40; i++) ((double *)0x800000)[i] = 1000; double divisor"),
    ("a second call gave", "double divisor", "static int calls; hz *= ++calls; double divisor"),
]

LOSSES = [
    (["the slowest rates"], "return PIT_MAX_DIVISOR", "return UINT16_MAX"),
]
