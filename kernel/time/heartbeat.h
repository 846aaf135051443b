/* The heartbeat: the RTC interrupts 16 times a second. The RTC has a crystal of its own, so a beat
 * wakes the CPU and runs the watchdog even if the tick's timer has stopped. */
#ifndef KERNEL_TIME_HEARTBEAT_H
#define KERNEL_TIME_HEARTBEAT_H

#include <timer18/clock.h>

#define HEARTBEAT_HZ 16
#define HEARTBEAT_NS (NS_PER_SECOND / HEARTBEAT_HZ)
#define HURRIED_HZ   1024
#define HURRIED_NS   (NS_PER_SECOND / HURRIED_HZ)

extern struct heartbeat {
    bool has_rtc;
    const char *fault; /* why the RTC is no longer used, or NULL */

    /* A beat sets these flags, and the watchdog clears them. */
    bool has_come;
    bool was_punctual; /* The clock showed one period since the previous beat. */
} heartbeat;

/* Whether the RTC works, and is the kernel's. A program with a handler for IRQ8 has borrowed it. */
bool rtc_is_sound(void);

/* Whether the RTC and the 8259s are still set for the next beat. This reads several ports. */
bool heartbeat_is_armed(void);

/* Call in each round of the watchdog that had no beat. It brings the beats back, after a program or
 * the HPET has had IRQ8. */
void heartbeat_revive(void);

/* Needs the clock. Call with interrupts off. */
void heartbeat_start(void);

/* Makes the RTC interrupt at HURRIED_HZ until the clock reaches `end_ns`. These interrupts are no
 * beats. They only let alarms ring between two slow ticks. Call with interrupts off. */
void heartbeat_hurry_until(uint64_t end_ns);

/* Names the one function that is called in each IRQ8, or NULL. */
void heartbeat_on_irq8(void (*listener)(void));

/* Records a fault of the RTC, and ends its beats. */
void heartbeat_give_up(const char *reason);

#endif
