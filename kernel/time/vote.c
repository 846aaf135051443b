#include "kernel/time/vote.h"

#include "kernel/lib/numbers.h"

bool vote_agree(struct pace one, struct pace other)
{
    double margin = 1 + VOTE_TOLERANCE_PPM / PPM;
    return one.high && other.high && one.low <= other.high * margin &&
           other.low <= one.high * margin;
}

static double distance(struct pace one, struct pace other)
{
    return absolute(one.low + one.high - other.low - other.high);
}

/* The RTC's pace is the least certain, so the RTC may agree with two counters that disagree. The
 * counter that is nearer to the RTC then wins. */
int vote_winner(const struct pace paces[VOTERS])
{
    int winner = NO_WINNER, most_votes = 0, voters = paces[VOTER_RTC].high > 0;
    for (int one = 0; one < COUNTER_COUNT; one++) {
        if (!paces[one].high)
            continue;
        voters++;
        int votes = 0; /* with its own */
        for (int other = 0; other < VOTERS; other++)
            votes += vote_agree(paces[one], paces[other]);
        if (winner == NO_WINNER || votes > most_votes ||
            (votes == most_votes && paces[VOTER_RTC].high &&
             !vote_agree(paces[one], paces[winner]) &&
             distance(paces[one], paces[VOTER_RTC]) < distance(paces[winner], paces[VOTER_RTC]))) {
            winner = one;
            most_votes = votes;
        }
    }
    return most_votes >= MIN(voters, 2) ? winner : NO_WINNER;
}

const char *voter_name(int voter)
{
    return voter == VOTER_RTC ? "rtc" : counters[voter]->name;
}
