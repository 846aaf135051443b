/* Lab pic: opens lines one by one, and then has real devices interrupt on four of them. */
#include "labs/course/probe.h"

enum { MASTER_VECTOR, SLAVE_VECTOR, FIRST_LINE, LINES = 12, IRQ_RTC = 8 };

#define PORT_8042_DATA    0x60
#define PORT_8042_COMMAND 0x64
#define ECHO_AS_KEYBOARD  0xD2 /* The next byte written comes back, and raises IRQ1. */

#define PORT_MASTER_MASK 0x21
#define PORT_SLAVE_MASK  0xA1

static int line;
static bool then_spurious, irq7_has_a_driver;
static volatile uint32_t arrived;

static void handler(struct frame *frame)
{
    probe_set_irq7(false);
    probe_set_irq8(false);
    in8(PORT_8042_DATA);
    OBSERVE("taken irq=%u arrived=1 vector=%u", line, frame->vector);
    if (then_spurious) {
        pic_irq7_interrupt(frame);
        OBSERVE("spurious");
    }
    if (line == IRQ_SPURIOUS && !irq7_has_a_driver)
        pic_irq7_interrupt(frame);
    else
        pic_end_of_interrupt(line);
    OBSERVE("ended");
    arrived = 1;
}

static void take(int irq)
{
    line = irq;
    arrived = 0;
    if (irq == IRQ_PIT)
        probe_tick_after(100);
    if (irq == IRQ_KEYBOARD) {
        out8(PORT_8042_COMMAND, ECHO_AS_KEYBOARD);
        out8(PORT_8042_DATA, 0);
    }
    probe_set_irq7(irq == IRQ_SPURIOUS);
    probe_set_irq8(irq == IRQ_RTC);
    probe_wait(&arrived, 1, 10 * CYCLES_PER_MS);
    if (!arrived)
        OBSERVE("taken irq=%u arrived=0", irq);
}

void probe_main(void)
{
    interrupts_start();
    for (int vector = 32; vector < VECTORS; vector++)
        interrupt_set_handler(vector, handler);
    probe_tick_after(1);       /* After this the PIT is silent. */
    out8(PORT_MASTER_MASK, 0); /* Firmware may leave any line open. */
    out8(PORT_SLAVE_MASK, 0);
    OBSERVE("ready");
    pic_start(SETUP[MASTER_VECTOR], SETUP[SLAVE_VECTOR]);
    OBSERVE("started");
    for (int i = 0; i < LINES; i++) {
        pic_unmask(SETUP[FIRST_LINE + i]);
        OBSERVE("unmasked irq=%u", SETUP[FIRST_LINE + i]);
    }
    for (int round = 0; round < 2; round++) {
        take(IRQ_PIT);
        take(IRQ_RTC);
        take(IRQ_SPURIOUS);
        take(IRQ_KEYBOARD);
    }
    irq7_has_a_driver = true;
    take(IRQ_SPURIOUS);
    for (int irq = 0; irq < 16; irq++) {
        pic_end_of_interrupt(irq);
        OBSERVE("ended");
    }

    /* All that tells a spurious IRQ7 from a real one is that its line is not in service. */
    pic_irq7_interrupt(&(struct frame){.vector = SETUP[MASTER_VECTOR] + IRQ_SPURIOUS});
    OBSERVE("spurious");
    then_spurious = true;
    take(IRQ_PIT);
    take(IRQ_KEYBOARD);
    take(IRQ_RTC);
}
