/* A USB controller may want 4 MiB, which is all the RAM of a small PC. So the kernel cannot keep
 * that memory in a static array, and takes it from the free RAM when a controller asks. */
#include "kernel/cpu/free_ram.h"

#include "drivers/x86.h"
#include "kernel/lib/numbers.h"

/* A keyboard may be plugged in after the heap is full. So the heap leaves an eighth of the free RAM
 * for devices, but no more than 8 MiB. */
#define DEVICES_DIVISOR  8
#define MOST_FOR_DEVICES (8U << 20)

/* The addresses from `bottom` up to just below `top` are free. A handler may take pages at any
 * moment, so these two change only while interrupts are off. */
static uint32_t bottom, top;
static uint32_t kept_for_devices; /* in bytes */

void free_ram_start(uint32_t address, uint32_t size)
{
    bottom = address;
    top = address + size;
    kept_for_devices = MIN(size / DEVICES_DIVISOR, MOST_FOR_DEVICES);
}

void *free_ram_take_for_heap(size_t size)
{
    void *taken = NULL;
    uint32_t flags = interrupts_off();
    uint32_t free_size = top - bottom;
    if (size <= free_size && free_size - size >= kept_for_devices) {
        taken = (void *)(uintptr_t)bottom;
        bottom += size;
    }
    interrupts_restore(flags);
    return taken;
}

void *free_ram_take_pages(uint32_t count)
{
    void *taken = NULL;
    uint32_t flags = interrupts_off();
    uint32_t end = top - top % FREE_RAM_PAGE_SIZE;
    if (end >= bottom && (end - bottom) / FREE_RAM_PAGE_SIZE >= count) {
        top = end - count * FREE_RAM_PAGE_SIZE;
        taken = (void *)(uintptr_t)top;
    }
    interrupts_restore(flags);
    return taken;
}
