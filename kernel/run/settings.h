/* What this boot was given: the loader's information and the options in it. */
#ifndef KERNEL_RUN_SETTINGS_H
#define KERNEL_RUN_SETTINGS_H

#include "boot/boot_info.h"
#include "drivers/timer.h"
#include "kernel/run/options.h"

#define TIMER18_VERSION "2.0.0"

extern struct boot_info boot;
extern struct options options;

/* Fills `boot`, and writes the `boot` record. */
void settings_read_boot_info(uint32_t magic, uint32_t address);

/* Reads the tables behind acpi(), and warns of those whose checksum is wrong. */
void settings_read_acpi(void);

/* Fills `options`. Needs the FPU. */
void settings_read_options(void);

/* Return the chips that clock= and tick= name, or NULL for auto. */
struct counter *settings_wanted_counter(void);
struct timer *settings_wanted_timer(void);

/* Gives an error if the clock or the tick is not on the chip that its option names. */
void settings_check_chips(void);

#endif
