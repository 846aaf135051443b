"""Answers to the lab `pit`, which are model-labelled. ../answers.py explains the rows."""

from tests.labs.snippets import CLI, STI, TURNED_ON

UNTOUCHED = "got no control word"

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
    ("exception 0 (divide error) came in pit_start", "pic_unmask(IRQ_PIT);",
     "pit_ticks = divisor / pit_ticks;"),
    ("opened for a moment", "pic_unmask(IRQ_PIT);",
     "uint8_t old = in8(0x21); out8(0x21, 0); out8(0x21, old & ~1);"),
    ("must not wrap so soon", "pit_ticks++;", "pit_ticks = (uint16_t)(pit_ticks + 1);"),
    ("is the port the first argument", "out8(PORT_", "swapped(PORT_",
     "#define PORT_COMMAND",
     "#define swapped(port, value) out8(value, port)\n#define PORT_COMMAND"),
    ("0x34 to port 0x44", "0x43", "0x44"),
    ("go to the command port first?", "    out8(PORT_COMMAND",
     "out8(PORT_CHANNEL_0, 0); out8(PORT_COMMAND"),
    ("select channel 0", "(0 << 6)", "(2 << 6)"),
    ("what does the chip take for it?", "    out8(PORT_COMMAND",
     "divisor -= divisor >> 16; out8(PORT_COMMAND"),
    ("pit_start(11932) wrote nothing", "    out8(PORT_COMMAND",
     "static int calls; if (calls++) return; out8(PORT_COMMAND"),
    ("add 1 to pit_ticks", "pit_ticks++;", ""),
    ("does the master get it?", "pic_end_of_interrupt(IRQ_PIT);", "out8(0xA0, 0x20);"),
    ("the command 0x61", "pic_end_of_interrupt(IRQ_PIT);", "out8(0x20, 0x61);"),
    ("does every path send one?", "pit_ticks++;", "if (++pit_ticks == 3) return;"),
    ("the handler masked IRQ0", "pit_ticks++;", "pit_ticks++; out8(0x21, in8(0x21) | 1);"),
    ("the handler writes to the PIT", "pit_ticks++;", "pit_ticks++; pit_start(1000);"),
]

LOSSES = [
    (["the handler", "a long count"], "pit_ticks++;", STI),
]
