"""Answers to the lab `pic`, which are model-labelled. ../answers.py explains the rows."""

from tests.labs.snippets import OUTSIDE, STI, TURNED_ON

UNTOUCHED = "the master got no ICW1"

MISTAKES = [
    ("the slave as a number", "slave_vector, IRQ_CASCADE", "slave_vector, 4"),
    ("the vector that the caller gave", "SLAVE, slave_vector", "SLAVE, master_vector + 8"),
    ("the master's IRQ2 is masked", "    pic_unmask(IRQ_CASCADE);", ""),
    ("other bits kept", "in8(mask_port) &", "0xFB &"),
    ("do both get one?", "    out8(MASTER, OCW2_END", "    else out8(MASTER, OCW2_END"),
    ("not the IRR", "0x0B", "0x0A"),
    ("to see if IRQ7 is real", "in8(MASTER) & 1 << IRQ_SPURIOUS", "true"),
    ("is bit 7 tested, and no other", " & 1 << IRQ_SPURIOUS", ""),
    (TURNED_ON, "~(1 << irq % 8));", f"~(1 << irq % 8)); {STI}"),
    ("opened for a moment", "out8(mask_port, in8(mask_port) &",
     "uint8_t old = in8(mask_port); out8(mask_port, 0); out8(mask_port, old &"),
    (OUTSIDE, "    if (irq >= 8)",
     "static volatile uint8_t ends[15]; ends[irq]++; if (irq >= 8)"),
]
