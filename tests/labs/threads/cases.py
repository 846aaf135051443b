"""Answers to the lab `threads`, which are model-labelled. ../answers.py explains the rows."""

from tests.labs.snippets import OUTSIDE, STI, TURNED_ON

UNTOUCHED = "does thread_tick call pit_interrupt"

VARIANTS = [
    ("interrupts on once the switch is over", "    sti\n", "", "    pop ebp\n", "pop ebp\nsti\n"),
]

MISTAKES = [
    ("what turns interrupts on there?", "    sti\n", ""),
    ("is pit_interrupt called before it?", "    pit_interrupt(frame);\n", "",
     "saved_esp[running]);", "saved_esp[running]);\npit_interrupt(frame);"),
    ("grows downward", "(char *)stack + size", "(char *)stack"),
    ("its argument at [esp + 4]", "call eax", "jmp eax"),
    ("just what your switch pops", "edi, esi, ebx, ebp;", "edi, esi, ebx, ebp, eax;"),
    ("save and restore them all?", "pop esi", "pop eax"),
    ("the next is the same one", "if (running != old)", ""),
    ("one tick in each round", "(running + 1) % threads", "threads > 1 && !running"),
    ("must not find the switch half done", "    if (running != old)",
     f"{STI} if (running != old)"),
    (TURNED_ON, "argument, stack, size);", f"argument, stack, size); {STI}"),
    ("its remainder then jumps", "running = (running + 1) % threads;",
     "static uint16_t turn;"
     "running = threads == 3 ? ++turn % 3 : (turn = (running + 1) % threads);"),
    ("all 32 bits of this thread's size", "stack + size", "stack + (uint16_t)size"),
    ("and its stack is from", "    saved_esp[threads++] =",
     "static uint32_t first; size = first = first ? first : size; saved_esp[threads++] ="),
    ("its own function", "    saved_esp[threads++] =",
     "static void (*first)(void *); function = first = first ? first : function;"
     "saved_esp[threads++] ="),
    ("does every tick switch", "    int old = running;",
     "static int late; if (threads > 1 && !late++) return; int old = running;"),
    ("pit_interrupt, once?", "pit_interrupt(frame);", "pit_interrupt(frame); pit_ticks++;"),
    (OUTSIDE, "saved_esp[MAX_THREADS]", "saved_esp[MAX_THREADS - 1]"),
]
