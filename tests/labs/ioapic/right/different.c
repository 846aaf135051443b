/* A table made at the start, entries changed in place, and LINT0 masked for good measure. */
#include "labs/addons/addons.h"

static volatile uint32_t *const io = (uint32_t *)0xFEC00000, *const local = (uint32_t *)0xFEE00000;
static uint32_t input[16], flags[16];

void ioapic_start(const struct irq_override *overrides, int count)
{
    for (int irq = 0; irq < 16; irq++)
        input[irq] = irq;
    for (; count--; overrides++) {
        input[overrides->irq] = overrides->input;
        flags[overrides->irq] =
            overrides->level_triggered * 0x8000 + overrides->active_low * 0x2000;
    }
    local[0x35 * 4] |= 0x10000;
    out8(0xA1, 255);
    out8(0x21, 255);
}

void ioapic_route(int irq, uint8_t vector)
{
    io[0] = 16 + input[irq] * 2;
    io[4] = 0x10000 | flags[irq] | vector;
    io[0] = 17 + input[irq] * 2;
    io[4] = (io[4] & 0xFFFFFF) | local[8] >> 24 << 24;
    *(volatile uint8_t *)io = 16 + input[irq] * 2;
    io[4] &= ~0x10000;
}

void ioapic_end_of_interrupt(void)
{
    local[0xB * 4] = 0;
}
