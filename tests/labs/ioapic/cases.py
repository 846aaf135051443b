"""Answers to the lab `ioapic`, which are model-labelled. ../answers.py explains the rows."""

from tests.labs.snippets import EOI, OUTSIDE, STI, TURNED_ON

UNTOUCHED = "do both chips get a mask"

MISTAKES = [
    ("still pass on IRQ8", "out8(PORT_SLAVE_MASK, ALL_MASKED);", ""),
    ("are the overrides searched", "wiring[i].irq == irq", "false"),
    ("this IRQ is level-triggered", "(1U << 15)", "0"),
    ("the ID that the local APIC gives", "lapic_read(LAPIC_ID) & ID_BITS", "0"),
    ("in their place?", EOI, "pic_end_of_interrupt(0);"),
    ("end-of-interrupt register written?", EOI, ""),
    (TURNED_ON, EOI, EOI + STI),
    ("after the high half?", "    ioapic_write(ENTRY_HIGH",
     "ioapic_write(ENTRY_LOW(wire.input), vector | wire.level_triggered << 15 | "
     "wire.active_low << 13); ioapic_write(ENTRY_HIGH"),
    ("keep that bit?", "    wiring = overrides;",
     "ioapic_write(0x10, 0); ioapic_write(0x10, 1 << 16); wiring = overrides;"),
    (OUTSIDE, "wiring = overrides;", "static struct irq_override copy[8]; wiring = copy;"
     "for (int i = 0; i < count; i++) copy[i] = overrides[i];"),
    ("outside the caller's array", "i < wiring_count", "i <= wiring_count"),
    ("still pass on IRQ1,", "MASTER_MASK, ALL_MASKED", "MASTER_MASK, in8(0x21) | 5"),
    ("the master's IRQ2 is open", "MASTER_MASK, ALL_MASKED", "MASTER_MASK, 0xFB"),
    ("this IRQ is active low", "(1U << 13)", "0"),
    ("this IRQ is edge-triggered", "{.input = irq}", "{.input = irq, .level_triggered = irq == 5}"),
    ("for fixed delivery", "vector | (wire", "vector | 0x100 | (wire"),
    ("are its old bits cleared?", "WINDOW = value", "WINDOW = (IOAPIC_WINDOW & ~0x10000) | value"),
    ("is the destination written", "    ioapic_write(ENTRY_HIGH", "if (0) ioapic_write(ENTRY_HIGH"),
    ("APIC ID is 0xc5", "0xFF000000", "0x7F000000"),
    ("input 0's entry", "{.input = irq}", "{.input = irq ? irq : 2}"),
    ("changed input 23's entry", "    ioapic_write(ENTRY_HIGH",
     "ioapic_write(ENTRY_HIGH(23), 0); ioapic_write(ENTRY_HIGH"),
    ("had a route already", "    ioapic_write(ENTRY_HIGH",
     "static bool done[16]; if (done[irq]) return; done[irq] = 1; ioapic_write(ENTRY_HIGH"),
]
