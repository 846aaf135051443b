#include "kernel/report/faults.h"

#include <timer18/report.h>
#include <timer18/text.h>

static char list[200];
static size_t length;
static int count;

void fault_record(const char *chip, const char **fault, const char *reason)
{
    if (*fault)
        return;
    *fault = reason;
    count++;
    report("warning about=%s message=%s", chip, reason);
    length += text_format(list + length, sizeof list - length, "%s%s %s", length ? "; " : "", chip,
                          reason);
}

const char *faults_so_far(void)
{
    return list;
}

int faults_count(void)
{
    return count;
}
