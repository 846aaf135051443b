/* What the simulated CPU (pc.c) and the simulated timer chips (pc_chips.c) know of each other. */
#ifndef TESTS_UNIT_PC_CHIPS_H
#define TESTS_UNIT_PC_CHIPS_H

#include "tests/unit/pc.h"

#define PC_PMTIMER_PORT 0x608
#define PC_HPET_ADDRESS 0xFED00000

/* ---- In pc.c ---- */

void cpu_request_line(int line);
void cpu_request_apic_timer(void);

/* Call when a chip's next interrupt may have moved. */
void cpu_plan(void);

/* ---- In pc_chips.c ---- */

void chips_power_on(void);
void chips_set_halted(bool is_halted);

/* Raises the interrupts that are due, and returns the time of the next one. */
uint64_t chips_interrupt(void);

uint64_t chip_count(enum pc_chip chip);
uint8_t chips_read_port(uint16_t port);
void chips_write_port(uint16_t port, uint8_t value);
uint32_t hpet_read(uint32_t reg);
void hpet_write(uint32_t reg, uint32_t value);
void apic_timer_start(uint32_t counts);
uint32_t apic_timer_count(void);

#endif
