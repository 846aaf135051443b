/* The one owner of the RAM that the loader left free. That RAM is a single stretch. A program's
 * heap grows up from its bottom, and devices take pages from its top. Nothing is given back. */
#ifndef KERNEL_CPU_FREE_RAM_H
#define KERNEL_CPU_FREE_RAM_H

#include <stddef.h>
#include <stdint.h>

#define FREE_RAM_PAGE_SIZE 4096

/* Takes over the `size` bytes at `address`. Before this call, no RAM is free. */
void free_ram_start(uint32_t address, uint32_t size);

/* Returns `size` bytes, straight after the bytes of the last call. Returns NULL if that would leave
 * too little for devices. */
void *free_ram_take_for_heap(size_t size);

/* Returns `count` pages that begin at a multiple of the page size, or NULL if too few are left. An
 * interrupt handler may call this. */
void *free_ram_take_pages(uint32_t count);

#endif
