/* Follows one run of the program, frame by frame, and writes its records. */
#ifndef KERNEL_PACING_RUN_LOG_H
#define KERNEL_PACING_RUN_LOG_H

#include "kernel/pacing/refresh.h"

struct run_summary {
    unsigned long long frames, dropped, missed;
    double fps, jitter_p99_us, idle_pct, speed_px_s;
};

void run_log_start(bool trace_frames);

/* The name for `second` records; "app" until this is called. */
void run_log_set_screen(const char *name);

void run_log_frame(struct moment shown, uint32_t missed);

/* Leaves the last `ns`, which a fade took, out of the figures. Before the first frame, all the time
 * so far is left out. */
void run_log_pause(uint64_t ns);

/* The first call in the first run writes the `ready` record. */
void run_log_picture_shown(void);

/* Writes an `nmi` record if more have come. */
void run_log_nmis(void);

/* Writes the `summary` record. */
struct run_summary run_log_finish(void);

#endif
