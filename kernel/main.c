/* The kernel from start to finish. The comment on each step says what it needs from those above. */
#include "drivers/cpu.h"
#include "kernel/cpu/descriptors.h"
#include "kernel/cpu/double_fault.h"
#include "kernel/cpu/free_ram.h"
#include "kernel/cpu/interrupts.h"
#include "kernel/cpu/paging.h"
#include "kernel/gfx/display.h"
#include "kernel/io/keyboard.h"
#include "kernel/pacing/fade.h"
#include "kernel/report/report.h"
#include "kernel/run/panic.h"
#include "kernel/run/run.h"
#include "kernel/run/settings.h"
#include "kernel/timekeeping.h"

#include <timer18/clock.h>

/* Called from boot/entry.asm. */
_Noreturn void kernel_main(uint32_t magic, uint32_t information);

void kernel_main(uint32_t magic, uint32_t information)
{
    /* The CPU, with interrupts off. */
    cpu_identify();                       /* first, because an old CPU lacks some instructions */
    uint64_t entry_tsc = clock_tsc();     /* the nanosecond clock's zero */
    gdt_load();                           /* before the IDT, whose gates name our code segment */
    interrupts_start(panic_on_exception); /* the IDT, and the 8259s with every device masked */
    report_start(); /* after the 8259s, because it unmasks the serial port's line */

    /* What the loader and the firmware left, and a screen on which to say what is wrong. */
    settings_read_boot_info(magic, information);
    settings_read_acpi(); /* before paging, which may hide the tables */
    paging_start(&boot);  /* after the boot information, which places the sprite */
    free_ram_start(boot.spare_address, boot.spare_size); /* after paging, which takes some */
    double_fault_catch(panic_on_exception);              /* after paging, whose tables it shares */
    display_find(&boot); /* after paging; from here on, a panic is visible */
    panic_unless_ram_suffices();
    if (!cpu_start_fpu())
        panic("This CPU has no floating-point unit. timer18 needs a 486DX or later.");
    settings_read_options(); /* after the FPU, because some options are fractions */

    timekeeping_start(entry_tsc); /* the PIT, the clock and IRQ0; it turns interrupts on */
    keyboard_start(&boot, options.usb != USB_OFF, options.usb == USB_ON); /* It needs alarms. */

    for (;;) {
        fade_out_text_screen();
        display_enter_graphics(); /* mode 13h, or the framebuffer */
        run_close(run_program()); /* run_program calls app_main: demo/main.c, or a user's own. */
    }
}
