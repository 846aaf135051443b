/* A survey of every clock on this PC: how fast each really runs, and what a read of it costs.
 *
 * Each clock is timed against the nanosecond clock, from the survey's first frame to its latest. An
 * error of the nanosecond clock cancels out when two of the results are compared. */
#ifndef KERNEL_SELFTEST_SURVEY_H
#define KERNEL_SELFTEST_SURVEY_H

#include "drivers/chips.h"

enum survey_id {
    SURVEY_RTC = COUNTER_COUNT, /* The ids before this one are the places in counters[]. */
    SURVEY_GETTIME,             /* these two are software, kept by the tick */
    SURVEY_CLOCK,
    SURVEY_CLOCKS,
};

#define SURVEY_CHIPS SURVEY_GETTIME

enum survey_state { SURVEY_ABSENT, SURVEY_WAITING, SURVEY_STOPPED, SURVEY_RUNNING };

struct finding {
    const char *name;
    enum survey_state state;
    double nominal_hz;
    double pace;      /* its seconds in one second of the nanosecond clock; 0 unless it runs */
    double error_ppm; /* the most by which `pace` can be off */
    double span_ns;   /* on the nanosecond clock, from its first reading to its latest */
    double gain_ns;   /* the time that it has counted, less the time on the nanosecond clock */
    double read_ns;
};

/* Takes over PIT channel 2, which silences the speaker, until survey_stop. */
void survey_start(void);
void survey_stop(void);

/* Call one of these at least once a frame. The second also measures what a read costs. */
void survey_read_clocks(void);
void survey_update(void);

/* Forgets the paces so far. The new measurement begins with each clock's latest reading. */
void survey_start_afresh(void);

/* Returns the time of the RTC's latest reading, which is the start of its latest second. */
uint64_t survey_rtc_read_ns(void);

struct finding survey_finding(enum survey_id id);

/* Returns the id of counters_best(). */
enum survey_id survey_best(void);

/* How much faster `clock` runs than `reference`, which must be running. */
double survey_drift_ppm(const struct finding *clock, const struct finding *reference);

/* Sets the time of day, without the jump being taken for a drift of GetTime. */
void survey_set_day_seconds(uint32_t since_midnight);

#endif
