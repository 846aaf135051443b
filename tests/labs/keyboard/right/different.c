/* A count that both sides write, under cli; a ring of an odd size; and the early key is kept. */
#include "labs/tiny/tiny.h"

static uint8_t bytes[100];
static int first, count;

static void drain(void)
{
    while (in8(0x64) & 1) {
        uint8_t byte = in8(0x60);
        if (count < 100)
            bytes[(first + count++) % 100] = byte;
    }
}

void keyboard_start(void)
{
    pic_unmask(1);
    drain();
}

void keyboard_interrupt(struct frame *frame)
{
    (void)frame;
    pic_end_of_interrupt(1);
    drain();
}

int keyboard_read(void)
{
    int byte = NO_KEY;
    __asm__ volatile("cli" : : : "memory");
    if (count) {
        byte = bytes[first];
        first = (first + 1) % 100;
        count--;
    }
    interrupts_on();
    return byte;
}
