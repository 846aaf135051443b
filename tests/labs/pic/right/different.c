/* The chips in step, a copy of the masks, a cascade opened late, and specific ends of interrupt. */
#include "labs/tiny/tiny.h"

static uint16_t masks;

static void both(int offset, uint8_t master, uint8_t slave)
{
    out8(0xA0 + offset, slave);
    out8(0x20 + offset, master);
}

void pic_start(uint8_t master_vector, uint8_t slave_vector)
{
    both(1, 0xFF, 0xFF);
    both(0, 0x11, 0x11);
    both(1, master_vector, slave_vector);
    both(1, 4, 2);
    both(1, 5, 1);
    both(1, 0xFF, 0xFF);
    both(0, 0x0B, 0x0B);
    masks = 0xFFFF;
}

void pic_unmask(int irq)
{
    masks &= ~(1 << irq | (irq > 7) << 2);
    both(1, masks, masks >> 8);
}

void pic_end_of_interrupt(int irq)
{
    out8(0x20, 0x60 + (irq > 7 ? 2 : irq));
    if (irq > 7)
        out8(0xA0, 0x60 + irq - 8);
}

void pic_irq7_interrupt(struct frame *frame)
{
    (void)frame;
    if (in8(0x20) >= 128)
        out8(0x20, 0x67);
}
