"""Answers to the lab `retrace`, which are model-labelled. ../answers.py explains the rows."""

from tests.labs.snippets import A_MOMENT_OPEN, CLI, LEFT_OFF, LET_IN

UNTOUCHED = "does it poll"
EDITED = "plain"

POLL = """if (!vga_in_retrace())
            *seen_low = true;
        else if (*seen_low)
            return true;"""
IN_TIME = "!deadline_passed(deadline)"

MISTAKES = [
    ("under way does not count", "else if (*seen_low)", "else"),
    ("is the deadline tested", IN_TIME, "true"),
    ("only half of an edge", "while", "if (*seen_low) return true; while"),
    ("is the caller's *seen_low used?", "while", "*seen_low = false; while"),
    ("read only once in each turn", POLL,
     "if (*seen_low && vga_in_retrace()) return true; *seen_low = !vga_in_retrace();"),
    ("in all 64 bits", IN_TIME, "(uint32_t)clock_ns() < (uint32_t)deadline"),
    ("in all 64 bits", IN_TIME, "(int32_t)(deadline - clock_ns()) > 0"),
    ("deadline_passed says to stop", IN_TIME, "rdtsc() < deadline"),
    ("however many polls", f"while ({IN_TIME})",
     f"for (int i = 0; i < 20000 && {IN_TIME}; i++)"),
    ("memory next to *seen_low", "*seen_low = true", "*(int *)seen_low = 1, *seen_low = true"),
    (LEFT_OFF, "while", CLI + "while"),
    (LET_IN, "*seen_low = true;", "{" + A_MOMENT_OPEN + "*seen_low = true; }"),
    ("like any other deadline", IN_TIME, f"!deadline || {IN_TIME}"),
    ("no limit or clock of your own", f"while ({IN_TIME})",
     f"for (uint64_t end = clock_ns() + 50000000; {IN_TIME} && clock_ns() < end;)"),
    ("does a resumed wait end at the deadline", f"while ({IN_TIME})",
     f"bool resumed = *seen_low; while (resumed || {IN_TIME})"),
    ("without delay?", "return true;",
     "{ for (uint64_t t = clock_ns(); clock_ns() - t < 300000;) {} return true; }"),
]

LOSSES = [
    (["a resumed wait"], "while", "*seen_low = false; while"),
]
