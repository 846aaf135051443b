"""Answers to the lab `calibration`, which are model-labelled. ../answers.py explains the rows."""

from tests.labs.snippets import CLI, LEFT_OFF, STI, TURNED_ON

UNTOUCHED = "how many cycles pass"
EDITED = "plain"

WITH_CRITICAL = "#include", '#include "labs/addons/critical.h"\n#include'


def at_start(code):
    return "uint64_t counts", f"{code} uint64_t counts"


MISTAKES = [
    ("16 bits wrapped", " & reference->mask", ""),
    ("32 bits wrapped", " & reference->mask",
     " + (now < last ? (uint32_t)reference->mask + 1 : 0)"),
    ("measure for long enough", "0.05", "0.0002"),
    ("the limit is 200 ms", "0.05", "0.3"),
    ("does your wait give up", "still > 1000", "false"),
    ("a few equal reads", "still > 1000", "still >= 2"),
    ("a few equal reads", "still > 1000", "still > 4"),
    ("count reads as if they were time", "still > 1000", "++reads > 200000",
     *at_start("int reads = 0;")),
    ("run out too soon on a fast CPU", "still > 1000", "still && rdtsc() - moved > 2000",
     *at_start("uint64_t moved = 0;"),
     "last = now;", "last = now; moved = still ? moved : rdtsc();",
     "start = rdtsc();", "start = moved = rdtsc();"),
    ("let the counter wrap on a slow one", "counts < wanted;) {",
     "counts < wanted;) { for (uint64_t t = rdtsc(); !still && rdtsc() - t < 45000000;) {}"),
    ("not every TSC runs at 1 GHz", "(rdtsc() - start) / seconds", "1e9"),
    ("low half of the TSC wrapped", "(rdtsc() - start)",
     "((double)(uint32_t)rdtsc() - (uint32_t)start)"),
    ("the time of a read", "error_ppm = 40", "error_ppm = 2e6 / counts"),
    ("went outside its array", *at_start("static volatile uint32_t seen[200000]; int reads = 0;"),
     "last = now;", "seen[reads++] = last = now;"),
    (TURNED_ON, *at_start(CLI), "double seconds", STI + "double seconds"),
    (TURNED_ON, *at_start("uint32_t flags = critical_begin();"), "if (still > 1000)",
     "if (still > 1000) interrupts_on(); if (still > 1000)",
     "double seconds", "critical_end(flags); double seconds", *WITH_CRITICAL),
    (LEFT_OFF, *at_start("uint32_t flags = critical_begin();"),
     "double seconds", "critical_end(flags); double seconds", *WITH_CRITICAL),
    ("its took_us is", "seconds * 1e6", "(rdtsc() - start) / 1000.0"),
    ("is reference->hz used?", "counts / reference->hz",
     "counts / (reference->mask == UINT32_MAX ? 1e8 : reference->hz)"),
    ("it must be at most 100", "error_ppm = 40", "error_ppm = 150"),
    ("is it reference->name?", "1e6, .reference = reference->name", '1e6, .reference = "pmtimer"'),
    ("does your wait give up", "still > 1000", "last && still > 1000"),
    ("times the true rate", "start) / seconds", "start) / seconds * 1.01"),
]

LOSSES = [
    (["any CPU's speed"], "still > 1000", "still >= 2"),
]
