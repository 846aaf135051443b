/* A check is one line of the self-test. docs/selftest.md explains each check. */
#ifndef KERNEL_SELFTEST_CHECK_H
#define KERNEL_SELFTEST_CHECK_H

#include "kernel/selftest/survey.h"

#include <timer18/clock.h>

/* There is one check for each chip, in the survey's order, and then these. options_check_words has
 * their names, in the same order. */
enum check_id {
    CHECK_IRQ0 = SURVEY_CHIPS,
    CHECK_RETRACE,
    CHECK_DISPLAY,
    CHECK_CPUS,
    CHECK_STALLS,
    CHECK_LATENCY,
    CHECK_KEYBOARD,
    CHECK_COUNT,
};

/* From the best result to the worst. A warning is a pass. A failure means that time would be wrong.
 */
enum check_result { CHECK_WAITING, CHECK_SKIP, CHECK_PASS, CHECK_WARN, CHECK_FAIL };

#define CHECK_DETAIL_LENGTH 26 /* what fits on the page beside a name and a result */

/* A longer delay gets a warning. Intel's test suite for firmware allows an SMI of this length. */
#define CHECK_LATE_NS (150 * NS_PER_US)

struct check {
    enum check_result result;
    char detail[CHECK_DETAIL_LENGTH + 1]; /* the main figure, in ASCII */
    const char *warning;                  /* with CHECK_WARN: a few words on what is wrong */

    /* With a warning or a failure: what it means for an OS, and what to try. The page has room for
     * five lines of 39 columns, which begin with the check's name. */
    const char *advice;
};

const char *check_name(int id);
const char *check_result_word(enum check_result result);

/* Returns a check that has passed, with a detail that is formatted as by text_format. */
struct check check_detail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* These keep a check's detail, and change its result. */
struct check check_skip(struct check check);
struct check check_warn(struct check check, const char *warning, const char *advice);
struct check check_fail(struct check check, const char *advice);

/* In chip_checks.c. The first needs the stretches to be finished. For the second, `arrived` of the
 * `due` ticks have come from `source`. */
struct check check_chip(enum survey_id id);
struct check check_ticks(const struct timer *source, double arrived, double due);

/* In device_checks.c. */
struct check check_retrace(void);
struct check check_display(void);
struct check check_keyboard(void);

#endif
