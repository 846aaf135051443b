"""Answers to the lab `ioapic`, which are model-labelled. ../answers.py explains the rows."""

from tests.labs.snippets import EOI, OUTSIDE, STI, TURNED_ON

UNTOUCHED = "do both chips get a mask"

MISTAKES = [
    ("still pass on IRQ8", "out8(PORT_SLAVE_MASK, ALL_MASKED);", ""),
    ("are the overrides searched", "wiring[i].irq == irq", "false"),
    ("trigger and polarity", "(1U << 15)", "0"),
    ("is the ID read from the local APIC", "lapic_read(LAPIC_ID) & ID_BITS", "0"),
    ("in their place?", EOI, "pic_end_of_interrupt(0);"),
    ("end-of-interrupt register written?", EOI, ""),
    (TURNED_ON, EOI, EOI + STI),
    ("after the high half?", "    ioapic_write(ENTRY_HIGH",
     "ioapic_write(ENTRY_LOW(wire.input), vector | wire.level_triggered << 15 | "
     "wire.active_low << 13); ioapic_write(ENTRY_HIGH"),
    ("an entry of 0 is not masked", "    wiring = overrides;",
     "ioapic_write(0x10, 0); ioapic_write(0x10, 1 << 16); wiring = overrides;"),
    (OUTSIDE, "wiring = overrides;", "static struct irq_override copy[8]; wiring = copy;"
     "for (int i = 0; i < count; i++) copy[i] = overrides[i];"),
    ("outside the caller's array", "i < wiring_count", "i <= wiring_count"),
]
