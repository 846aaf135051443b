"""Answers to the lab `pit`, which are model-labelled. ../answers.py explains the rows."""

from tests.labs.snippets import CLI, STI, TURNED_ON

UNTOUCHED = "does a control word go to the command port first?"

VARIANTS = [
    ("a print in the handler", "pit_ticks++;", 'print("tick %u\\n", pit_ticks++);'),
    ("a memset of its own", "void pit_start(",
     "void *memset(void *to, int byte, unsigned size) { return to + byte * size; }"
     "void pit_start("),
]

MISTAKES = [
    ("counts down only once", "(2 << 1)", "0"),
    ("low byte go first", "divisor & 0xFF", "divisor >> 8",
     "divisor >> 8 & 0xFF", "divisor"),
    ("the caller's divisor", "    out8(PORT_COMMAND", "divisor = 1193; out8(PORT_COMMAND"),
    ("is IRQ0 unmasked?", "pic_unmask(IRQ_PIT);", ""),
    ("one interrupt arrived, then none", "pic_end_of_interrupt(IRQ_PIT);", ""),
    ("just one each", "pit_ticks++;", "pit_ticks++; pic_end_of_interrupt(0);"),
    ("can you use integers?", "pit_ticks++;", "pit_ticks = pit_ticks * 1.0000001 + 1;"),
    (TURNED_ON, "pit_ticks++;", f"{CLI} pit_ticks++; {STI}"),
    ("an interrupt got in", "out8(PORT_CHANNEL_0, divisor & 0xFF);",
     f"{STI} out8(PORT_CHANNEL_0, divisor & 0xFF); {CLI}"),
    ("opened for a moment", "pic_unmask(IRQ_PIT);",
     "uint8_t old = in8(0x21); out8(0x21, 0); out8(0x21, old & ~1);"),
    ("must not wrap so soon", "pit_ticks++;", "pit_ticks = (uint16_t)(pit_ticks + 1);"),
]

LOSSES = [
    (["the handler", "a long count"], "pit_ticks++;", STI),
]
