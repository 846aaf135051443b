"""Answers to the lab `oneshot`, which are model-labelled. ../answers.py explains the rows."""

from tests.labs.snippets import BEGIN, CLI, END, EOI

UNTOUCHED = "did not write the timer's entry"

MISTAKES = [
    ("divided by 1?", "lapic_write(LAPIC_DIVIDE, DIVIDE_BY_1);", ""),
    ("times counts_per_us", "rate = counts_per_us;", "rate = 1000;"),
    ("never ended", EOI, ""),
    ("into the queue by its deadline",
     " && (*link)->deadline_us <= alarm->deadline_us", ""),
    ("a count of 0 stops the timer", "* rate : 1", "* rate : 0"),
    ("all of alarm_set a critical section", f"{BEGIN}    struct alarm **link",
     "struct alarm **link", f"deadline_us);\n{END}", "deadline_us);"),
    ("between the test and the hlt", "sti; hlt; cli", "sti; nop; hlt; cli"),
    ("still in the queue?", "!sleeper.awake", "now_us() < deadline_us"),
    ("does it wait in hlt?", "sti; hlt; cli", "sti; nop; cli"),
    ("no proof that the time has come", "while (!sleeper.awake)", ""),
    ("a cli before each test", "sti; hlt; cli", "sti; hlt"),
    ("can the next deadline pass",
     "    if (queue)\n        set_timer(queue->deadline_us);",
     "if (queue && queue->deadline_us > now_us()) set_timer(queue->deadline_us);"),
    ("from a local variable", BEGIN + "    struct alarm **link",
     f'static uint32_t eflags; __asm__ volatile("pushfl; popl %0" : "=m"(eflags)); {CLI}'
     "struct alarm **link"),
    ("unmasked before it gets its count", "    lapic_write(LAPIC_INITIAL_COUNT,",
     "uint32_t entry = lapic_read(LAPIC_TIMER); lapic_write(LAPIC_TIMER, entry | 1 << 16);"
     "lapic_write(LAPIC_INITIAL_COUNT,", ": UINT32_MAX);",
     ": UINT32_MAX); lapic_write(LAPIC_TIMER, entry);"),
    ("keep 64 bits", "queue->deadline_us <= now_us()",
     "(uint32_t)queue->deadline_us <= (uint32_t)now_us()"),
    ("on a fast CPU", "queue->deadline_us <= now_us()",
     "queue->deadline_us <= now_us() + 20"),
    ("from a new now_us()", "set_timer(uint64_t deadline_us)",
     "set_timer(uint64_t deadline_us, uint64_t now)", "now = now_us(), count", "count",
     f"deadline_us);\n{END}", f"deadline_us, now_us());\n{END}",
     "(void)frame;", "uint64_t now = now_us();", "<= now_us()", "<= now",
     "set_timer(queue->deadline_us);", "set_timer(queue->deadline_us, now);"),
    ("whatever mode the firmware left", "TIMER_ONE_SHOT | vector",
     "(lapic_read(LAPIC_TIMER) & ~0x100FF) | vector"),
    ("left from the firmware's", "TIMER_ONE_SHOT | vector",
     "(lapic_read(LAPIC_TIMER) & 0xFF) | vector"),
    ("still as the firmware left it", "lapic_write(LAPIC_DIVIDE, DIVIDE_BY_1);", "",
     "* rate : 1", "* rate / 2 + 1 : 1"),
    ("entry is masked", "TIMER_ONE_SHOT | vector", "1 << 16 | vector"),
    ("with a deadline of 0", "while (queue && queue->deadline_us <=",
     "while (queue && queue->deadline_us - 1 <"),
    ("one rang with interrupts on", f"{BEGIN}    struct alarm **link",
     f"if (alarm->deadline_us <= now_us()) {{ alarm->ring(alarm); return; }} {BEGIN}"
     "struct alarm **link"),
    ("sets two other alarms", "due->ring(due);", "struct alarm *rest = queue; "
     "uint64_t was = due->deadline_us; due->ring(due); if (due->deadline_us == was) queue = rest;"),
    ("in one sleep with two alarms", "    struct sleeper sleeper =",
     "while (deadline_us > now_us() + 6000) sleep_until(now_us() + 3000);"
     "struct sleeper sleeper ="),
    ("a sleep whose deadline had passed", "    alarm_set(&sleeper.alarm);",
     "if (deadline_us > now_us()) alarm_set(&sleeper.alarm);"),
    ("left alone when the queue is empty", "    if (queue)\n        set_timer(queue->deadline_us);",
     "set_timer(queue ? queue->deadline_us : now_us() + 5000);"),
    ("more than 2^32 counts away", "count < UINT32_MAX ? count : UINT32_MAX",
     "count < UINT32_MAX ? count : 0"),
    ("can you use integers?", "rate : 1", "(double)rate : 1"),
]
