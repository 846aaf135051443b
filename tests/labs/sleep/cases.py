"""Answers to the lab `sleep`, which are model-labelled. ../answers.py explains the rows."""

from tests.labs.snippets import BEGIN, CLI, END, OUTSIDE, STI

UNTOUCHED = "does thread_tick call pit_interrupt"

CRITICAL = '#include "labs/addons/critical.h"\n'
FLAGS_IN_A_GLOBAL = (CRITICAL, CRITICAL + "static volatile uint32_t eflags;\n",
                     "uint32_t eflags = critical", "eflags = critical")

MISTAKES = [
    ("does the thread block?", "running->asleep = true;", ""),
    ("that is a busy wait", '"hlt"', '"nop"'),
    ("halt with interrupts on", '"hlt"', '"cli; hlt"'),
    ("the very tick that reaches", "deadline) >= 0", "deadline) > 0"),
    ("return at once", "if (!is_reached(deadline))", ""),
    ("wake all that are due", "            threads[i].asleep = false;",
     "{ threads[i].asleep = false; break; }"),
    ("does a sleeper give way at once", "        give_way();",
     'while (*(volatile bool *)&running->asleep) __asm__ volatile("sti; hlt; cli" ::: "memory");'),
    ("go round", "    for (int tried", "last_turn = -1; for (int tried"),
    ("from the test of the deadline", f"{BEGIN}    if (!is_reached(deadline)) {{",
     f"if (!is_reached(deadline)) {{ {BEGIN}", f"    }}\n{END}", f"{END} }}"),
    ("that is a race", "    pit_interrupt(frame);", f"pit_interrupt(frame); {STI}",
     "    if (running != old)", f"{CLI} if (running != old)"),
    ("its own saved flags", *FLAGS_IN_A_GLOBAL),
    ("not left as it was found", END, STI),
    ("the sign of its difference", "(int32_t)(pit_ticks - deadline) >= 0",
     "pit_ticks >= deadline"),
    ("0 is a deadline like any other", "threads[i].asleep &&", "threads[i].deadline &&"),
    (OUTSIDE, "threads[MAX_THREADS]", "threads[MAX_THREADS - 1]"),
]
