/* The vote. If two chips disagree about time, either may be wrong. So no chip is blamed unless two
 * others agree against it. This is pure arithmetic, and the self-test uses it too. */
#ifndef KERNEL_TIME_VOTE_H
#define KERNEL_TIME_VOTE_H

#include "drivers/chips.h"

/* The voters are the counters, in the order of counters[], and then the RTC. */
enum { VOTER_RTC = COUNTER_COUNT, VOTERS, NO_WINNER = -1 };

/* Two sound crystals differ by 200 ppm at most. */
#define VOTE_TOLERANCE_PPM 500

/* How fast a chip runs, against any reference that is the same for all the voters. The true pace
 * lies between the two numbers. Both are 0 for a chip that does not vote. */
struct pace {
    double low, high;
};

bool vote_agree(struct pace one, struct pace other);

/* Returns a voter that the most others agree with; every voter that disagrees with it is wrong. A
 * lone voter wins. If there are several and no two of them agree, there is no winner. */
int vote_winner(const struct pace paces[VOTERS]);

const char *voter_name(int voter);

#endif
