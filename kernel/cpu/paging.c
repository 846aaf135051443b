/* Datasheet: Intel's Software Developer's Manual, volume 3A, "Paging" and "Memory Cache Control".
 *
 * PAE is the format with 64-bit entries, from the Pentium Pro on. How memory is cached is set
 * twice: by the firmware for ranges of addresses (the MTRRs), and by us for each page, which picks
 * an entry of the page attribute table (the PAT). That table is a model-specific register, or MSR.
 */
#include "kernel/cpu/paging.h"

#include "drivers/cpu.h"
#include "drivers/x86.h"
#include "kernel/cpu/memory_map.h"
#include "kernel/cpu/page_tables.h"
#include "kernel/lib/numbers.h"

#define MSR_PAT              0x277
#define PAT_ENTRY_1(type)    ((uint64_t)(type) << 8)
#define TYPE_WRITE_COMBINING 0x01
#define TYPE_ANY             0xFF
#define CR0_PAGING           (1U << 31)
#define CR4_LARGE_PAGES      (1U << 4) /* PAE implies it, but the v86 emulator must be told */
#define CR4_PAE              (1U << 5)

#define PAGE_SIZE       4096
#define PAE_DIRECTORIES 4
#define PAE_ENTRIES     512  /* in a table, of 64 bits each */
#define OLD_ENTRIES     1024 /* in a table without PAE, of 32 bits each */
#define OLD_TABLE_SPAN  (OLD_ENTRIES * PAGE_SIZE)
#define OLD_TABLES      16

/* A CPU uses one format or the other. */
static union {
    struct {
        uint64_t large_pages[LARGE_PAGES];
        uint64_t around_guard[2][PAE_ENTRIES]; /* it may straddle two large pages */
        uint64_t directories[PAE_DIRECTORIES];
    } pae;
    struct {
        uint32_t directory[OLD_ENTRIES];
        uint32_t tables[OLD_TABLES][OLD_ENTRIES];
    } old;
} maps __attribute__((aligned(PAGE_SIZE)));

static uint32_t keep_start, keep_end; /* what no window may hide */

static bool is_guard(uintptr_t address)
{
    return address >= (uintptr_t)timer18_stack_guard && address < (uintptr_t)timer18_stack_bottom;
}

static uint32_t small_page(uint32_t address)
{
    return is_guard(address) ? 0 : address | PAGE_PRESENT | PAGE_WRITABLE;
}

static uintptr_t fault_address(void)
{
    uintptr_t address;
    __asm__ volatile("mov %%cr2, %0" : "=r"(address));
    return address;
}

/* Loading CR3 also makes the CPU forget the entries that it has cached. */
static void load_maps(void)
{
    const void *top = cpu_features()->pae ? (void *)maps.pae.directories : maps.old.directory;
    __asm__ volatile("mov %0, %%cr3" : : "r"(top) : "memory");
}

static void switch_paging(bool on)
{
    uint32_t cr0;
    __asm__ volatile("mov %%cr0, %0" : "=r"(cr0));
    __asm__ volatile("mov %0, %%cr0" : : "r"(on ? cr0 | CR0_PAGING : cr0 & ~CR0_PAGING) : "memory");
}

/* ---- With PAE: large pages throughout, but small ones around the guard ---- */

static void start_pae(void)
{
    page_tables_start(maps.pae.large_pages);
    uint32_t first = (uintptr_t)timer18_stack_guard / LARGE_PAGE_SIZE;
    for (uint32_t i = 0; i < COUNT_OF(maps.pae.around_guard); i++) {
        uint64_t *table = maps.pae.around_guard[i];
        for (uint32_t page = 0; page < PAE_ENTRIES; page++)
            table[page] = small_page((first + i) * LARGE_PAGE_SIZE + page * PAGE_SIZE);
        maps.pae.large_pages[first + i] = (uintptr_t)table | PAGE_PRESENT | PAGE_WRITABLE;
    }
    for (uint32_t i = 0; i < PAE_DIRECTORIES; i++)
        maps.pae.directories[i] = (uintptr_t)&maps.pae.large_pages[i * PAE_ENTRIES] | PAGE_PRESENT;
    uint32_t cr4;
    __asm__ volatile("mov %%cr4, %0; or %1, %0; mov %0, %%cr4"
                     : "=&r"(cr4)
                     : "i"(CR4_PAE | CR4_LARGE_PAGES));
}

/* ---- Without PAE: a 486 has only small pages, and tables for all of them would fill 4 MiB. So a
 * table is made when its part of memory is first touched. ---- */

static bool add_old_table(uintptr_t address)
{
    static int used;
    if (used == OLD_TABLES)
        return false;
    uint32_t *table = maps.old.tables[used++];
    uint32_t index = address / OLD_TABLE_SPAN;
    for (uint32_t page = 0; page < OLD_ENTRIES; page++)
        table[page] = small_page(index * OLD_TABLE_SPAN + page * PAGE_SIZE);
    maps.old.directory[index] = (uintptr_t)table | PAGE_PRESENT | PAGE_WRITABLE;
    return true;
}

bool paging_mend_fault(void)
{
    if (cpu_features()->pae || paging_hit_stack_guard())
        return false;
    if (!add_old_table(fault_address()))
        switch_paging(false); /* Out of tables. Nothing moves; only the guard is lost. */
    return true;
}

void paging_start(const struct boot_info *boot)
{
    keep_start = boot->module_address;
    keep_end = boot->module_address + boot->module_size;
    if (cpu_features()->pae)
        start_pae();
    else /* The handler of a page fault must not cause one, so the kernel itself is mapped now. */
        for (uintptr_t at = 0; at < (uintptr_t)timer18_program_data; at += OLD_TABLE_SPAN)
            add_old_table(at);
    load_maps();
    switch_paging(true);
}

bool paging_hit_stack_guard(void)
{
    return is_guard(fault_address());
}

/* ---- Windows ---- */

static void *open_window(uint64_t address, uint32_t size, uint32_t caching)
{
    if (!cpu_features()->pae)
        return (void *)physical_memory(address, size);
    uint32_t flags = interrupts_off();
    uintptr_t window =
        page_tables_open_window(maps.pae.large_pages, address, size, caching, keep_start, keep_end);
    load_maps();
    interrupts_restore(flags);
    return (void *)window;
}

uint8_t *paging_map_framebuffer(const struct boot_info *boot)
{
    /* A write-combining page overrides an uncached MTRR; a write-combining MTRR would not. */
    if (cpu_features()->pae && cpu_features()->pat) {
        wrmsr(MSR_PAT,
              (rdmsr(MSR_PAT) & ~PAT_ENTRY_1(TYPE_ANY)) | PAT_ENTRY_1(TYPE_WRITE_COMBINING));
        __asm__ volatile("wbinvd" : : : "memory");
    }
    const struct framebuffer *screen = &boot->framebuffer;
    return open_window(screen->address, screen->pitch * screen->height, PAGE_PAT_ENTRY_1);
}

volatile void *paging_map_registers(uint64_t address, uint32_t size)
{
    return open_window(address, size, PAGE_UNCACHED);
}
