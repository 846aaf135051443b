#include "kernel/time/faults.h"

#include "drivers/chips.h"
#include "kernel/cpu/interrupts.h"

#include <timer18/report.h>
#include <timer18/text.h>

static char list[200];
static size_t length;
static int count;

static struct {
    const char *const *fault;
    uint64_t ns;
} times[COUNTER_COUNT + TIMER_COUNT + 1]; /* One more is for the RTC. */

void fault_record(const char *chip, const char **fault, const char *reason)
{
    if (*fault)
        return;
    *fault = reason;
    times[count].fault = fault;
    times[count++].ns = deferred.since_ns;
    report("warning about=%s message=%s", chip, reason);
    length += text_format(list + length, sizeof list - length, "%s%s %s", length ? "; " : "", chip,
                          reason);
}

uint64_t fault_time_ns(const char *const *fault)
{
    for (int i = 0; i < count; i++)
        if (times[i].fault == fault)
            return times[i].ns;
    return 0;
}

const char *faults_so_far(void)
{
    return list;
}

int faults_count(void)
{
    return count;
}
