#include "kernel/selftest/cpus.h"

#include "drivers/acpi.h"
#include "drivers/chips.h"
#include "drivers/cpu.h"
#include "drivers/lapic.h"
#include "kernel/cpu/smp.h"
#include "kernel/lib/numbers.h"
#include "kernel/run/settings.h"
#include "kernel/selftest/duration.h"

#include <timer18/report.h>

#define MOST_TRIPS      200
#define MOST_SECONDS    0.1 /* of trips: on a busy host, each waits for two threads to get a turn */
#define LEAST_SHOWN_PPM 0.1
#define LOOSE_BOUND_NS  (100 * NS_PER_US) /* a trip between two real CPUs takes under 1 us */

static const char out_of_step_advice[] =
    "Time jumps when a program changes CPU, so your OS falls back to a slower clock. Update the "
    "firmware, and compare a cold start with a restart.";
static const char adjust_advice[] =
    "The firmware left IA32_TSC_ADJUST unequal, which explains the whole offset. Linux corrects it "
    "at boot. For another OS, update the firmware.";
static const char silent_advice[] =
    "Your OS may not start this CPU either, and its TSC is unchecked. Update the firmware, and "
    "reset its settings for cores.";
static const char unchecked_advice[] =
    "These CPUs may still be out of step. Turn x2APIC on in the firmware's setup, or look for "
    "TSC warnings in your OS's log.";
static const char loose_advice[] =
    "The CPUs answered so slowly that an offset of this size would go unseen. Give a VM one real "
    "core for each CPU, and let the host go idle.";

/* A CPU's TSC minus the boot CPU's TSC. The true offset is within `error` cycles of `cycles`. */
struct tsc_offset {
    int64_t cycles, error;
    uint64_t when; /* by the boot CPU's TSC */
};

static struct cpu {
    uint32_t id;
    enum smp_state state;
    int64_t adjust; /* its IA32_TSC_ADJUST, or 0 */
    struct tsc_offset first, last;
} cpus[1 + ACPI_MOST_CPUS]; /* firmware may leave the boot CPU out of its list */
static int count;

int cpus_start(void)
{
    count = 0;
    cpus[0] = (struct cpu){.adjust = cpu_tsc_adjust()};
    if (!tsc_counter.hz || !lapic_is_on() || !acpi()->cpu_count)
        return 0;
    cpus[count++].id = lapic_id();
    for (int i = 0; i < acpi()->cpu_count && options.cpus == CPUS_ON; i++)
        if (acpi()->cpu_ids[i] != cpus[0].id)
            cpus[count++] = (struct cpu){.id = acpi()->cpu_ids[i]};
    return count;
}

/* Returns false if the CPU stops answering.
 *
 * The other CPU reads its TSC at some unknown moment of each round trip. The middle of the trip is
 * at most half a trip away from that moment. So the quickest trip gives the tightest bound. */
static bool measure(struct cpu *cpu)
{
    uint64_t spent = 0;
    for (int i = 0; i < MOST_TRIPS && (double)spent < MOST_SECONDS * tsc_counter.hz; i++) {
        struct round_trip trip;
        if (!smp_ask_tsc(&trip))
            return false;
        int64_t half = (int64_t)(trip.back - trip.sent + 1) / 2;
        uint64_t middle = trip.sent + half;
        if (i == 0 || half < cpu->last.error)
            cpu->last = (struct tsc_offset){(int64_t)(trip.theirs - middle), half, middle};
        cpu->adjust = trip.their_adjust;
        spent += trip.back - trip.sent;
    }
    return true;
}

void cpus_visit(int index)
{
    struct cpu *cpu = &cpus[index];
    if (cpu->state == SMP_ANSWERS)
        cpu->state = smp_wake(cpu->id, &boot);
    if (cpu->state != SMP_ANSWERS)
        return;
    if (!measure(cpu))
        cpu->state = SMP_SILENT;
    smp_park(cpu->id);
    if (!cpu->first.when)
        cpu->first = cpu->last;
}

/* a - b. The subtraction is unsigned, because two TSCs may be any distance apart. */
static int64_t minus(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a - (uint64_t)b);
}

/* Whether both visits allow that the CPU's offset is `cycles`. */
static bool offset_may_be(const struct cpu *cpu, int64_t cycles)
{
    return absolute((double)minus(cpu->first.cycles, cycles)) <= (double)cpu->first.error &&
           absolute((double)minus(cpu->last.cycles, cycles)) <= (double)cpu->last.error;
}

static double to_ns(int64_t cycles)
{
    return absolute((double)cycles) * NS_PER_SECOND / tsc_counter.hz;
}

/* Every figure that is shown comes from the last visit, as the `cpu` record does. */
static double offset_ns(const struct cpu *cpu)
{
    return to_ns(cpu->last.cycles);
}

/* How much faster than the boot CPU's TSC this CPU's TSC ran between the two visits. */
static double drift_ppm(const struct cpu *cpu)
{
    double between = (double)(cpu->last.when - cpu->first.when);
    return between ? (double)minus(cpu->last.cycles, cpu->first.cycles) / between * PPM : 0;
}

static struct check judge_one(const struct cpu *cpu)
{
    if (cpu->state == SMP_SILENT)
        return check_fail(check_detail("CPU %u does not answer", cpu->id), silent_advice);
    if (cpu->state == SMP_UNREACHABLE)
        return check_warn(check_detail("CPU %u is out of reach", cpu->id),
                          "not every CPU was checked", unchecked_advice);
    struct check check =
        check_detail("CPU %u is %s off", cpu->id, duration_in_ascii(offset_ns(cpu)).text);
    if (offset_may_be(cpu, 0))
        return check;
    if (offset_may_be(cpu, minus(cpu->adjust, cpus[0].adjust)))
        return check_warn(check, "IA32_TSC_ADJUST differs", adjust_advice);

    double gain = absolute((double)minus(cpu->last.cycles, cpu->first.cycles));
    double ppm = drift_ppm(cpu);
    if (gain > (double)(cpu->first.error + cpu->last.error) && absolute(ppm) >= LEAST_SHOWN_PPM)
        check = check_detail("CPU %u drifts %+.*f ppm", cpu->id, absolute(ppm) < 100, ppm);
    return check_fail(check, out_of_step_advice);
}

static void write_record(const struct cpu *cpu)
{
    if (cpu->state != SMP_ANSWERS) {
        report("cpu id=%u state=%s", cpu->id, cpu->state == SMP_SILENT ? "silent" : "unreachable");
        return;
    }
    /* With the shorter format, the last argument is not used. */
    report(cpu_features()->tsc_adjust
               ? "cpu id=%u offset_cycles=%lld error_cycles=%lld drift_ppm=%.3f tsc_adjust=%lld"
               : "cpu id=%u offset_cycles=%lld error_cycles=%lld drift_ppm=%.3f",
           cpu->id, (long long)cpu->last.cycles, (long long)cpu->last.error, drift_ppm(cpu),
           (long long)cpu->adjust);
}

/* The CPU with the worst result speaks for all. Among equals, the CPU that is farthest off does. */
struct check cpus_conclude(void)
{
    struct check worst = {.result = CHECK_PASS};
    double worst_ns = -1;
    for (const struct cpu *cpu = cpus; cpu < cpus + count; cpu++) {
        write_record(cpu);
        struct check check = judge_one(cpu);
        if (check.result > worst.result ||
            (check.result == worst.result && offset_ns(cpu) > worst_ns)) {
            worst = check;
            worst_ns = offset_ns(cpu);
        }
    }
    if (!count || options.cpus == CPUS_OFF)
        return check_skip(check_detail(count ? "cpus=off" : "needs ACPI, APIC and TSC"));
    if (worst.result != CHECK_PASS)
        return worst;
    if (count == 1)
        return check_detail("only one");
    double bound_ns = cpus_worst_offset().ns + cpus_worst_offset().error_ns;
    struct check check =
        check_detail("%d agree within %s", count, duration_in_ascii(bound_ns).text);
    if (bound_ns > LOOSE_BOUND_NS)
        return check_warn(check, "cannot tell within 100 us", loose_advice);
    return acpi()->has_more_cpus ? check_warn(check, "over 256 CPUs", unchecked_advice) : check;
}

struct cpu_offset cpus_worst_offset(void)
{
    struct cpu_offset worst = {-1, 0};
    for (const struct cpu *cpu = cpus + 1; cpu < cpus + count; cpu++)
        if (offset_ns(cpu) + to_ns(cpu->last.error) > worst.ns + worst.error_ns)
            worst = (struct cpu_offset){offset_ns(cpu), to_ns(cpu->last.error)};
    return worst;
}

int64_t cpus_worst_adjust(void)
{
    int64_t worst = cpus[0].adjust;
    for (int i = 1; i < count; i++)
        if (absolute((double)cpus[i].adjust) > absolute((double)worst))
            worst = cpus[i].adjust;
    return worst;
}
