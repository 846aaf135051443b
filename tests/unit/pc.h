/* A simulated PC for the kernel's timekeeping: an 8254, two 8259s, an RTC, a PM timer, an HPET, an
 * x2APIC and a TSC. Time passes only as the code runs, so the truth is always known. */
#ifndef TESTS_UNIT_PC_H
#define TESTS_UNIT_PC_H

#include <stdbool.h>
#include <stdint.h>

#define PC_TSC_HZ 2.5e9
#define PC_NEVER  UINT64_MAX

/* Each of these has a crystal of its own. */
enum pc_chip { PC_TSC, PC_HPET, PC_PMTIMER, PC_PIT, PC_LAPIC, PC_RTC, PC_CHIPS };
extern const char *const pc_chip_names[PC_CHIPS];

/* All zeros is a healthy 486: a PIT, an RTC and nothing else. */
extern struct pc {
    enum { PIT_WORKS, PIT_ABSENT, PIT_FROZEN, PIT_SILENT /* counts, but no IRQ0 */ } pit;
    bool has_tsc, invariant_tsc, has_pmtimer, has_hpet, has_x2apic, lacks_rtc;
    bool apic_stops_in_halt, apic_timer_silent;
    double tsc_halt_loss;    /* the share of its counts that the TSC misses while halted */
    uint64_t tsc_set_back;   /* cycles */
    uint64_t stated_tsc_hz;  /* CPUID leaf 15h */
    uint32_t port_ns;        /* of one access; 0 is a real bus, with about 1 us */
    uint32_t wake_ns;        /* The first access after a halt takes this much longer. */
    uint32_t instruction_ns; /* in a build with -fsanitize-coverage=trace-pc; else code is free */
    bool irq0_on_reprogram;  /* setting the mode raises one extra */
    uint32_t irq0_delay_ns;  /* after the reload */
    uint32_t bad_count_odds; /* one of this many counts reads too high */
    int ppm[PC_CHIPS];       /* how fast each crystal is; set it before the boot */

    uint64_t rtc_updates_until_ns; /* Before this time, the RTC says that it is updating. */
    uint64_t now_ns;
    uint64_t interrupted_ns; /* the time spent in interrupts so far */
    unsigned master_eois, slave_eois;
    void (*on_apic_start)(void);         /* is called just before the APIC's timer is set */
    void (*on_record)(const char *line); /* gets each record of the report */
    void (*on_panic)(const char *why);   /* must not return. With none, a panic fails the test. */
} pc;

/* Makes `machine` the PC, at time 0. The kernel's state must be new. */
void pc_power_on(struct pc machine);

/* Runs `test` on a new PC, in a process of its own, so that the kernel's state is new too. */
void pc_run(struct pc machine, void (*test)(void));

/* Starts time as kernel_main does, with these boot options. */
void pc_boot_with(const char *command_line);

/* The CPU is halted for about `ns`, and takes interrupts. */
void pc_idle(uint64_t ns);

/* The CPU is busy until `ns` have passed, and takes interrupts if they are on. */
void pc_work(uint64_t ns);

/* Nothing runs for `ns`, as during an SMI. */
void pc_pause(uint64_t ns);

/* Calls `event` once, at that time, whatever the CPU is doing. It replaces an earlier request. */
void pc_at(uint64_t ns, void (*event)(void));

/* From now on the chip counts `pace` times as fast as it should. 0 stops it. */
void pc_set_pace(enum pc_chip chip, double pace);

/* The chip's count jumps by that much time, forward or back. */
void pc_jump(enum pc_chip chip, int64_t ns);

/* Gives the PIT's channel 0 a divisor behind the kernel's back. 0 leaves it waiting for one. */
void pc_overwrite_divisor(uint32_t divisor);

/* Raises an 8259 line; a spurious request is gone before the CPU takes it. */
void pc_raise(int line, bool spurious);

#endif
