/* The self-test: does this PC keep time? It measures, judges and writes the report's records. It
 * works one step at a time, so that a screen can draw in between. Nothing in this folder draws. */
#ifndef KERNEL_SELFTEST_SELFTEST_H
#define KERNEL_SELFTEST_SELFTEST_H

#include "kernel/selftest/check.h"

#include <stddef.h>

/* Follows the options soak=, cpus= and require=. A self-test that is running is stopped first. */
void selftest_start(void);

/* Call once a frame while selftest_is_running. A step takes about a fifth of a second at most. */
void selftest_step(void);
bool selftest_is_running(void);

/* Gives back the timers that a self-test borrows. It does nothing if no self-test is running. */
void selftest_stop(void);

/* What is being measured, and roughly how much of the whole is done, from 0 to 1. */
const char *selftest_activity(void);
double selftest_progress(void);

/* A check as it stands. While it is being measured, it has a detail but no result. */
const struct check *selftest_check(int id);
int selftest_count(enum check_result result);

/* In digest.c. Writes a finished self-test as a few lines of plain text, for the QR code. Lines
 * that do not fit are left out. */
void selftest_write_digest(char *text, size_t size);

#endif
