/* Listens to the keyboards, PS/2 and USB, and passes their bytes to keys.c and to a program's
 * handler on line 1. */
#ifndef KERNEL_IO_KEYBOARD_H
#define KERNEL_IO_KEYBOARD_H

#include "boot/boot_info.h"

#include <timer18/keys.h>

/* Needs alarms, and returns at once. With no keyboard, no key is ever pressed. The USB controllers
 * are taken over if that is forced, or if it is allowed and the PC needs it. Their memory then
 * comes from kernel/cpu/free_ram.h. */
void keyboard_start(const struct boot_info *boot, bool usb_allowed, bool usb_forced);

/* Whether a PS/2 keyboard, or the firmware's emulation of one, has answered or sent a key. */
bool keyboard_has_ps2(void);

#endif
