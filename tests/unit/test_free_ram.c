/* The heap and the devices share the free RAM, and never get the same byte. */
#include "kernel/cpu/free_ram.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define MIB  (1U << 20)
#define PAGE FREE_RAM_PAGE_SIZE

static void the_heap_grows_up_and_leaves_an_eighth_for_devices(void **state)
{
    (void)state;
    free_ram_start(4 * MIB, 8 * MIB);
    assert_null(free_ram_take_for_heap(SIZE_MAX));
    assert_int_equal((uintptr_t)free_ram_take_for_heap(5), 4 * MIB);
    assert_int_equal((uintptr_t)free_ram_take_for_heap(7 * MIB - 5), 4 * MIB + 5);
    assert_null(free_ram_take_for_heap(1));
    assert_int_equal((uintptr_t)free_ram_take_pages(MIB / PAGE), 11 * MIB);
    assert_null(free_ram_take_pages(1));
}

static void the_heap_leaves_at_most_8_mib(void **state)
{
    (void)state;
    free_ram_start(4 * MIB, 500 * MIB);
    assert_non_null(free_ram_take_for_heap(492 * MIB));
    assert_null(free_ram_take_for_heap(1));
}

static void pages_are_whole_and_the_heap_cannot_have_them(void **state)
{
    (void)state;
    free_ram_start(MIB + 1, 4 * PAGE);
    assert_null(free_ram_take_pages(UINT32_MAX));
    assert_null(free_ram_take_pages(4));
    assert_int_equal((uintptr_t)free_ram_take_pages(3), MIB + PAGE);
    assert_null(free_ram_take_for_heap(PAGE));

    free_ram_start(MIB + 1, 100);
    assert_null(free_ram_take_pages(1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_heap_grows_up_and_leaves_an_eighth_for_devices),
        cmocka_unit_test(the_heap_leaves_at_most_8_mib),
        cmocka_unit_test(pages_are_whole_and_the_heap_cannot_have_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
