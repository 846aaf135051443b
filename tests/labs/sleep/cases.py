"""Answers to the lab `sleep`, which are model-labelled. ../answers.py explains the rows."""

from tests.labs.snippets import BEGIN, CLI, END, OUTSIDE, STI, TURNED_ON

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
    ("cost the caller its turn", "        give_way();\n    }", "} give_way();"),
    ("a turn is one tick", "false;\n    give_way();",
     "false; if (running == &idle || pit_ticks % 3 || thread_count < 4) give_way();"),
    ("with 3 busy threads", "(last_turn + 1) % thread_count", "(last_turn + 1) & thread_count - 1"),
    ("all 32 bits of its size", "argument, stack, size);", "argument, stack, (uint16_t)size);"),
    ("past deadlines from before the wrap", "if (!is_reached(deadline))",
     "if (pit_ticks - deadline > 0x40000000)"),
    ("up to 2^31 ticks away", "running->deadline = deadline;",
     "running->deadline = pit_ticks + (uint16_t)(deadline - pit_ticks);"),
    (TURNED_ON, "false;\n    give_way();", f"false; give_way(); {STI}"),
    (OUTSIDE, "threads[MAX_THREADS]", "threads[MAX_THREADS - 1]"),
]
