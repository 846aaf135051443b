/* The self-test's results, as pages and as text. Each page paints the whole canvas. */
#ifndef DEMO_LABORATORY_SELFTEST_PAGES_H
#define DEMO_LABORATORY_SELFTEST_PAGES_H

#include "demo/laboratory/look.h"

/* The verdict and the checks. Below them, each `turn` shows the next piece of advice. The turn
 * after the last advice shows facts about this PC. */
void verdict_page_paint(const struct look_key *keys, unsigned turn);

/* The figures on the CPU, each timer's latency, and the stalls. */
void figures_page_paint(const struct look_key *keys);

/* The QR code. Call only when the self-test has finished. */
void code_page_paint(void);

/* These print the verdict and the checks in the closing summary: the first for a self-test that
 * has finished, and the second for one that was cut short. */
void verdict_print(void);
void no_verdict_print(void);

#endif
