/* At shift=0 an instruction is one TSC cycle. The counts include the call and the return. */
#include "truth.h"

int app_main(void)
{
    __asm__ volatile("hlt"); /* The next interrupt is now far away. */
    int64_t start = true_ns();
    int64_t empty = true_ns() - start;
    start = true_ns();
    timer18_clock();
    int64_t slow = true_ns() - start;
    start = true_ns();
    clock_ns();
    int64_t fine = true_ns() - start;
    report("cost timer18_clock=%lld clock_ns=%lld", slow - empty, fine - empty);
    return 0;
}
