/* It starts the PIT only if typeof and the four functions of <string.h> work. */
#include "tiny.h"
#include <string.h>

volatile uint32_t pit_ticks;

static bool strings_work(void)
{
    char text[8];
    typeof(text) copy;
    memset(text, '-', sizeof text);
    memcpy(text, "abcd", 4);
    memmove(text + 1, text, 4);
    memcpy(copy, text, sizeof text);
    memmove(copy, copy + 2, 4);
    return !memcmp(text, "aabcd---", 8) && !memcmp(copy, "bcd-d---", 8) &&
           memcmp("a\x80", "a\x7F", 2) > 0 && memcmp("ab", "ba", 2) < 0;
}

void pit_start(uint32_t divisor)
{
    if (!strings_work())
        panic("A function of <string.h> is wrong.");
    out8(0x43, 0x34);
    out8(0x40, divisor);
    out8(0x40, divisor >> 8);
    pic_unmask(IRQ_PIT);
}

void pit_interrupt(struct frame *frame)
{
    (void)frame;
    asm volatile("incl %0" : "+m"(pit_ticks));
    pic_end_of_interrupt(IRQ_PIT);
}
