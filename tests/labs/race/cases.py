"""Answers to the lab `race`, which are model-labelled. ../answers.py explains the rows."""

from tests.labs.snippets import BEGIN, CLI, END, STI

UNTOUCHED = "a lost update: the program and the handler both got ticket"

MISTAKES = [
    ("a torn read", f"{BEGIN}    uint64_t whole = uptime;\n{END}",
     "uint64_t whole = uptime;"),
    ("the clock ran backward", "ticks == before", "true",
     "uptime + (counter_read() - counter_at_tick);",
     "uptime_coarse(); now += counter_read() - counter_at_tick;"),
    ("is the flag saved", END, "interrupts_on();"),
    ("left interrupts blocked", END, ""),
    ("the one that was read then", "return ticket;", "return next_ticket - 1;"),
    ("a lock that spins", f"{BEGIN}    uint32_t ticket",
     "static volatile int lock; while (lock) {} lock = 1; uint32_t ticket",
     f"{END}    return ticket", "lock = 0; return ticket"),
    ("can a tick come between", "before = ticks;", "before = uptime >> 32;",
     "ticks == before", "uptime >> 32 == before"),
    ("in a local variable", "uint32_t eflags = critical_begin();",
     f'static uint32_t eflags; __asm__ volatile("pushfl; popl %0" : "=m"(eflags)); {CLI}'),
    ("uptime_tick turned interrupts on", "    ticks++;", f"ticks++; {STI}"),
    ("no early wrap", "uint32_t next_ticket", "uint16_t next_ticket"),
    ("the counter wraps", "(counter_read() - counter_at_tick)",
     "counter_read() - counter_at_tick"),
    ("as unsigned 32-bit", "+= counter - counter_at_tick",
     "+= (int32_t)(counter - counter_at_tick)"),
    ("the same count twice", "(counter_read() - counter_at_tick);",
     "(counter_read() - counter_at_tick - 1) + 1ULL;"),
    ("twice during uptime_fine", "if (ticks == before)\n            return now;",
     "return ticks == before ? now : uptime + (counter_read() - counter_at_tick);"),
    ("twice during uptime_coarse", f"{BEGIN}    uint64_t whole = uptime;\n{END}",
     "uint32_t seen = ticks; uint64_t whole = uptime; if (ticks != seen) whole = uptime;"),
    ("twice during ticket_take", f"{BEGIN}    uint32_t ticket", "uint32_t ticket",
     f"next_ticket = ticket + 1;\n{END}",
     "if (!__sync_bool_compare_and_swap(&next_ticket, ticket, ticket + 1))"
     "{ ticket = next_ticket; next_ticket = ticket + 1; }"),
    ("the only function that moves", "for (;;) {",
     f"{BEGIN} uptime_tick(); {END} for (;;) {{"),
    ("still go 0, 1, 2?", "return ticket;", "return ticket + 1;"),
    ("keep the promise", "return whole;", "return whole + (counter_read() - counter_at_tick);"),
]

LOSSES = [
    (["ticket_take"], "uint32_t next_ticket", "uint8_t next_ticket"),
]
