/* A finished self-test as plain text. The least important lines come last. */
#include "drivers/acpi.h"
#include "drivers/cpu.h"
#include "kernel/run/settings.h"
#include "kernel/selftest/machine.h"
#include "kernel/selftest/selftest.h"
#include "kernel/selftest/stalls.h"
#include "kernel/time/clock.h"

#include <timer18/text.h>

#define ADD(...) (length += text_format(text + length, size - length, __VA_ARGS__))

void selftest_write_digest(char *text, size_t size)
{
    size_t length = 0;
    ADD("timer18 %s %s\n", TIMER18_VERSION, selftest_count(CHECK_FAIL) ? "FAIL" : "PASS");
    ADD("%s\n", machine_cpu_name().text);
    if (acpi()->cpu_count)
        ADD("CPUs %d%s, ", acpi()->cpu_count, acpi()->has_more_cpus ? "+" : "");
    if (cpu_features()->hypervisor[0])
        ADD("VM %s, ", cpu_features()->hypervisor);
    ADD("%s %s %s\n", boot.uefi ? "UEFI" : "BIOS", acpi()->oem, acpi()->oem_table);
    for (int id = 0; id < CHECK_COUNT; id++) {
        const struct check *check = selftest_check(id);
        ADD("%s %s", check_name(id), check_result_word(check->result));
        ADD(id == CHECK_RETRACE || id == CHECK_DISPLAY ? "\n" : " %s\n", check->detail);
    }
    for (int line = 0; line < MACHINE_FIGURE_LINES; line++)
        ADD("%s\n", machine_figures(line).text);
    ADD("TSC %.2f MHz, clock %s, soak %.0f s", tsc_counter.hz / 1e6, clock_counter()->name,
        options.soak_seconds);
    if (cpu_features()->counts_smis)
        ADD(", SMIs %u", stalls_so_far()->smis);
    for (int id = 0; id < CHECK_COUNT; id++)
        if (selftest_check(id)->result == CHECK_WARN)
            ADD("\n%s: %s", check_name(id), selftest_check(id)->warning);
    if (length == size - 1) { /* The last line may have been cut, so it is left out. */
        while (length > 0 && text[length] != '\n')
            length--;
        text[length] = '\0';
    }
}
