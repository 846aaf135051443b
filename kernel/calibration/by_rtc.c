/* Calibration on a PC that has no other counter than the TSC. The RTC has no count to read, only a
 * flag that rises once in each period. Each rise is a point on the line.
 *
 * A flag cannot say how often it rose, and an emulator on a busy host skips most periods. So the
 * result is checked at a slower rate. If the two results differ, the RTC's seconds are timed
 * instead, because a second cannot be missed. */
#include "drivers/pic.h"
#include "drivers/rtc.h"
#include "drivers/x86.h"
#include "kernel/calibration/calibration.h"
#include "kernel/calibration/line_fit.h"
#include "kernel/lib/numbers.h"

#define FAST_HZ      1024
#define FAST_RISES   82 /* 80 ms */
#define SLOW_HZ      128
#define SLOW_RISES   5
#define AGREED_PPM   1000
#define MOST_SECONDS 4
#define POLL_LIMIT   2000000 /* far more than one period's worth, even in an emulator */

struct rise {
    double time, uncertainty; /* in cycles: it happened within uncertainty / 2 of time */
};

/* Times an event that has happened by now, but had not happened when the TSC read `not_yet`. */
static struct rise rise_since(uint64_t origin, uint64_t not_yet)
{
    double uncertainty = (double)(int64_t)(rdtsc_after_read() - not_yet);
    return (struct rise){(double)(int64_t)(not_yet - origin) + uncertainty / 2, uncertainty};
}

static bool wait_for_rise(uint64_t origin, struct rise *rise)
{
    uint32_t periods = rtc_count(RTC_PERIOD);
    uint64_t not_yet = origin;
    for (int polls = 0; polls < POLL_LIMIT; polls++) {
        uint64_t before = rdtsc();
        if (rtc_count(RTC_PERIOD) != periods) {
            *rise = rise_since(origin, not_yet);
            return true;
        }
        not_yet = before;
    }
    return false;
}

static double median(double *values, int count)
{
    for (int sorted = 1; sorted < count; sorted++) {
        for (int i = sorted; i > 0 && values[i] < values[i - 1]; i--) {
            double larger = values[i - 1];
            values[i - 1] = values[i];
            values[i] = larger;
        }
    }
    return values[count / 2];
}

static struct calibration time_rises(unsigned hz, int count)
{
    struct calibration result = {.reference = "rtc"};
    struct rise rises[FAST_RISES];
    uint64_t started = rdtsc();
    unsigned usual_hz = rtc_set_periodic_hz(hz);
    enum rtc_event usual_events = rtc_watch(RTC_PERIOD);
    while (result.samples < count && wait_for_rise(started, &rises[result.samples]))
        result.samples++;
    rtc_set_periodic_hz(usual_hz);
    rtc_watch(usual_events);
    if (result.samples < count)
        return result;

    double scratch[FAST_RISES - 1];
    for (int i = 0; i < count - 1; i++)
        scratch[i] = rises[i + 1].time - rises[i].time;
    double period = median(scratch, count - 1);
    for (int i = 0; i < count - 1; i++)
        scratch[i] = rises[i].uncertainty;
    double usual_uncertainty = median(scratch, count - 1);

    /* Rises that a stall hid are counted from the time that passed. */
    struct line_fit fit = {0};
    const struct rise *previous = NULL;
    double periods = 0;
    for (const struct rise *rise = rises; rise < rises + count; rise++) {
        if (rise->uncertainty > 2 * usual_uncertainty) {
            result.rejected++;
            continue;
        }
        periods += previous ? (double)nearest((rise->time - previous->time) / period) : 0;
        line_fit_add(&fit, rise->time, periods, 1);
        previous = rise;
    }
    double span = rises[count - 1].time;
    result.hz = hz / line_fit_slope(&fit);
    /* The polling loop is regular, so it can make the same error at every rise. The scatter of the
     * points would not show that error, so it is added. */
    result.error_ppm = line_fit_error_ppm(&fit) + usual_uncertainty / span * PPM + NOMINAL_RATE_PPM;
    return result;
}

/* Waits until the time changes, for at most `patience` cycles. */
static bool wait_for_second(uint64_t origin, double patience, uint32_t *second, struct rise *rise)
{
    uint64_t not_yet = rdtsc();
    if (!rtc_read_time(second))
        return false;
    uint32_t old = *second;
    for (uint64_t before = rdtsc(), start = before; (double)(before - start) < patience;
         before = rdtsc()) {
        if (!rtc_read_time(second))
            return false;
        if (*second != old) {
            *rise = rise_since(origin, not_yet);
            return true;
        }
        not_yet = before;
    }
    return false;
}

/* The error bound of this method is certain, because each second began between a read that did not
 * show it and a read that did. Missed periods make `rough_hz` too high, never too low, so
 * `rough_hz` can safely limit the waits. */
static struct calibration time_seconds(double rough_hz)
{
    struct calibration best = {.reference = "rtc", .error_ppm = PPM};
    uint64_t origin = rdtsc();
    struct rise rises[MOST_SECONDS];
    uint32_t seconds[MOST_SECONDS];
    for (int last = 0; last < MOST_SECONDS && best.error_ppm > AGREED_PPM; last++) {
        if (!wait_for_second(origin, 2 * rough_hz, &seconds[last], &rises[last]))
            break;
        best.samples++;
        for (int first = 0; first < last; first++) {
            double cycles = rises[last].time - rises[first].time;
            double uncertainty = (rises[first].uncertainty + rises[last].uncertainty) / 2;
            double error_ppm = uncertainty / (cycles - uncertainty) * PPM + NOMINAL_RATE_PPM;
            if (seconds[last] > seconds[first] && cycles > uncertainty &&
                error_ppm < best.error_ppm) {
                best.hz = cycles / (seconds[last] - seconds[first]);
                best.error_ppm = error_ppm;
            }
        }
    }
    return best;
}

struct calibration calibrate_tsc_by_rtc(void)
{
    if (!rtc_is_present())
        return (struct calibration){.reference = "rtc"};
    uint64_t started = rdtsc();
    bool was_enabled = pic_enable(RTC_IRQ, false); /* No handler is to see these rates. */
    double slow_hz = time_rises(SLOW_HZ, SLOW_RISES).hz;
    struct calibration result = time_rises(FAST_HZ, FAST_RISES);
    pic_enable(RTC_IRQ, was_enabled);
    if (result.hz &&
        !(result.error_ppm <= AGREED_PPM && absolute(slow_hz / result.hz - 1) * PPM <= AGREED_PPM))
        result = time_seconds(MAX(result.hz, slow_hz));
    if (result.hz)
        result.took_us = (double)(int64_t)(rdtsc() - started) / result.hz * 1e6;
    return result;
}
