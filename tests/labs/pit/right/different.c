/* A square wave, one byte where one will do, and the 8259 by hand. */
#include "labs/tiny/tiny.h"

volatile uint32_t pit_ticks;

void pit_start(uint32_t divisor)
{
    out8(0x21, in8(0x21) & 0xFE);
    out8(0x43, divisor % 256 ? 0x36 : 0x26);
    if (divisor % 256)
        out8(0x40, divisor % 256);
    out8(0x40, divisor == 65536 ? 0 : divisor / 256);
    pit_ticks = 0;
}

void pit_interrupt(struct frame *frame)
{
    (void)frame;
    out8(0x20, 0x60);
    __asm__ volatile("incl %0" : "+m"(pit_ticks));
}
