/* The kernel's side of the 2002 unit, whose calls are in <timer18.h>. */
#ifndef KERNEL_TIME_TIMER18_H
#define KERNEL_TIME_TIMER18_H

#include <timer18.h>

/* ---- GetFPS ---- */

/* What timer18_get_fps last returned; counts no frame. */
float timer18_last_fps(void);

/* ---- The time of day as the BIOS kept it: 18.2 Hz ticks, back to 0 at midnight ---- */

#define TICKS_PER_DAY   1573040
#define SECONDS_PER_DAY 86400

/* Sets the time of day. The RTC is not touched. */
void timer18_set_day_seconds(uint32_t since_midnight);
uint32_t timer18_day_ticks(void);

/* From now on, keeps that count at 0040:006C, where DOS programs read it. Do not call after a UEFI
 * boot. */
void timer18_keep_bios_count(void);

#endif
