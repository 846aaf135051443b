/* Gates as pairs of words, and a table's place as three halves. */
#include "labs/addons/addons.h"

uint32_t table[2 * VECTORS];
uint32_t way_out;

void idt_set_gate(uint8_t vector, void (*stub)(void))
{
    table[2 * vector] = 0x80000 | (uint16_t)(uint32_t)stub;
    table[2 * vector + 1] = ((uint32_t)stub & 0xFFFF0000) | 0x8E00;
}

void idt_load(void)
{
    static volatile uint16_t place[3] = {2047};
    place[1] = (uint32_t)table;
    place[2] = (uint32_t)table >> 16;
    __asm__ volatile("lidt (%0)" : : "r"(place) : "memory");
}

void on_division(struct frame *frame);

void catch_divide_errors(void (*resume)(void))
{
    interrupt_set_handler(0, on_division);
    way_out = (uint32_t)resume;
}
