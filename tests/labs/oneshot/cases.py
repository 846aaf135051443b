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
]
