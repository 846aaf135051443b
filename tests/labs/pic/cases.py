"""Answers to the lab `pic`, which are model-labelled. ../answers.py explains the rows."""

from tests.labs.snippets import OUTSIDE, STI, TURNED_ON

UNTOUCHED = "the master got no ICW1"

VARIANTS = [
    ("the slave is asked first", "if (irq >= 8)",
     "out8(SLAVE, 0x0B); if (irq >= 8 && in8(SLAVE) >> (irq - 8) & 1)"),
]

MISTAKES = [
    ("the slave as a number", "slave_vector, IRQ_CASCADE", "slave_vector, 4"),
    ("the vector that the caller gave", "SLAVE, slave_vector", "SLAVE, master_vector + 8"),
    ("the master's IRQ2 is masked", "    pic_unmask(IRQ_CASCADE);", ""),
    ("other bits kept", "in8(mask_port) &", "0xFB &"),
    ("do both get one?", "    out8(MASTER, OCW2_END", "    else out8(MASTER, OCW2_END"),
    ("not the IRR", "0x0B", "0x0A"),
    ("decide if IRQ7 is real", "in8(MASTER) & 1 << IRQ_SPURIOUS", "true"),
    ("is bit 7 tested, and no other", " & 1 << IRQ_SPURIOUS", ""),
    (TURNED_ON, "~(1 << irq % 8));", f"~(1 << irq % 8)); {STI}"),
    ("opened for a moment", "out8(mask_port, in8(mask_port) &",
     "uint8_t old = in8(mask_port); out8(mask_port, 0); out8(mask_port, old &"),
    (OUTSIDE, "    if (irq >= 8)",
     "static volatile uint8_t ends[15]; ends[irq]++; if (irq >= 8)"),
    ("is the port the first argument", "out8(i == 0 ? chip : DATA(chip), words[i])",
     "out8(words[i], i == 0 ? chip : DATA(chip))"),
    ("pic_start left open", "  OCW1_MASK_ALL};", "in8(DATA(chip))};"),
    ("after pic_unmask(0)", "& ~(1 << irq % 8)", "^ 1 << irq % 8"),
    ("after pic_unmask(2) a slave's line", "    pic_unmask(IRQ_CASCADE);", "out8(0x21, 0xFB);",
     "    uint16_t mask_port",
     "if (irq == 2) { out8(0x21, in8(0x21) ^ 4); return; } int mask_port"),
    ("pic_end_of_interrupt(9), the slave got 0", "irq >= 8", "irq == 8"),
    ("pic_end_of_interrupt(1), the master got 0", "    if (irq >= 8)",
     "if (irq == 1) return; if (irq >= 8)"),
    ("pic_end_of_interrupt(7), the master got 0", "    if (irq >= 8)",
     "if (irq == 7) return; if (irq >= 8)", "pic_end_of_interrupt(IRQ_SPURIOUS)", "out8(32, 32)"),
    ("the slave got 1 ends of interrupt, not 0", "irq >= 8", "true"),
    ("bit 7 of the in-service register was set", "& 1 << IRQ_SPURIOUS", "& IRQ_SPURIOUS"),
    ("during IRQ1's handler", "& 1 << IRQ_SPURIOUS", "> 1"),
]
