#include "kernel/selftest/machine.h"

#include "drivers/acpi.h"
#include "drivers/cpu.h"
#include "kernel/lib/memory.h"
#include "kernel/selftest/cpus.h"
#include "kernel/selftest/duration.h"

#include <timer18/report.h>
#include <timer18/text.h>

#define PAGE_COLUMNS 39

#define WRITE(...) text_format(result.text, sizeof result.text, __VA_ARGS__)

struct machine_text machine_cpu_name(void)
{
    const struct cpu_features *cpu = cpu_features();
    struct machine_text result;
    if (cpu->name[0] || !cpu->family)
        WRITE("%s", cpu->name[0] ? cpu->name : "486 with no CPUID");
    else
        WRITE("%s family %u model %u", cpu->vendor, cpu->family, cpu->model);
    return result;
}

/* An uncertainty that is too small to show in the offset's three digits is left out. */
static struct machine_text describe_offset(void)
{
    struct cpu_offset worst = cpus_worst_offset();
    struct machine_text result;
    if (worst.ns < 0)
        WRITE("offset unknown");
    else
        WRITE(worst.error_ns * 1000 < worst.ns ? "offset %s" : "offset %s +-%s",
              duration_in_ascii(worst.ns).text, duration_in_ascii(worst.error_ns).text);
    struct machine_text offset = result;
    WRITE(cpu_features()->tsc_adjust ? "%s, TSC_ADJUST %lld" : "%s, no TSC_ADJUST", offset.text,
          (long long)cpus_worst_adjust());
    if (strlen(result.text) > PAGE_COLUMNS)
        WRITE("%s, ADJ %lld", offset.text, (long long)cpus_worst_adjust());
    return result;
}

struct machine_text machine_figures(int line)
{
    const struct cpu_features *cpu = cpu_features();
    struct machine_text result;
    if (line == 0)
        WRITE("family %u, model %u, stepping %u", cpu->family, cpu->model, cpu->stepping);
    else if (line == 1)
        WRITE("microcode 0x%x, TSC %sinvariant", cpu_microcode(), cpu->invariant_tsc ? "" : "not ");
    else if (line == 2)
        WRITE(cpu->stated_tsc_hz ? "CPUID states %.2f MHz" : "CPUID states no rate",
              (double)cpu->stated_tsc_hz / 1e6);
    else
        result = describe_offset();
    return result;
}

void machine_write_record(void)
{
    const struct cpu_features *cpu = cpu_features();
    report("machine cpu=%s cpus=%d hypervisor=%s oem=%s oem_table=%s vendor=%s family=%u model=%u "
           "stepping=%u microcode=%u invariant_tsc=%d",
           machine_cpu_name().text, acpi()->cpu_count, cpu->hypervisor, acpi()->oem,
           acpi()->oem_table, cpu->vendor, cpu->family, cpu->model, cpu->stepping, cpu_microcode(),
           cpu->invariant_tsc);
}
