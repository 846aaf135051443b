/* The pages that say in plain words what each check of the self-test means. */
#ifndef DEMO_LABORATORY_SELFTEST_HELP_H
#define DEMO_LABORATORY_SELFTEST_HELP_H

#include "demo/laboratory/look.h"

int help_page_count(void);

/* Paints the whole canvas. `page` counts from 0. */
void help_page_paint(const struct look_key *keys, int page);

#endif
