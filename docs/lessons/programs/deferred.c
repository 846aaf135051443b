/* Lesson 16: a key needs 20 ms of work. The main program does that work first, and then the handler
 * does. We count the ticks that get through meanwhile. */
#include <timer18.h>
#include <timer18/clock.h>
#include <timer18/irq.h>
#include <timer18/report.h>

#define IRQ_PIT          0
#define IRQ_KEYBOARD     1
#define PORT_DATA        0x60
#define PORT_COMMAND     0x64
#define ECHO_AS_KEYBOARD 0xD2 /* The 8042 treats the next byte as if it had been typed. */
#define KEY_A_RELEASED   0x9E

static volatile unsigned ticks, ticks_during_work;
static volatile bool signalled;

static void count_tick(void)
{
    ticks++;
}

static void work(void)
{
    unsigned before = ticks;
    for (uint64_t end = deadline_after(20 * NS_PER_MS); !deadline_passed(end);) {
    }
    ticks_during_work = ticks - before;
}

static void only_signal(void)
{
    signalled = true;
}

static void work_and_signal(void)
{
    work();
    signalled = true;
}

/* Makes the 8042 interrupt, and waits for the handler's signal, but for a second at most. */
static bool wait_for_key(irq_handler *handler)
{
    signalled = false;
    irq_install(IRQ_KEYBOARD, handler);
    port_write(PORT_COMMAND, ECHO_AS_KEYBOARD);
    port_write(PORT_DATA, KEY_A_RELEASED);
    for (uint64_t end = deadline_after(1000 * NS_PER_MS); !signalled && !deadline_passed(end);) {
    }
    return signalled;
}

int app_main(void)
{
    irq_install(IRQ_PIT, count_tick);

    if (!wait_for_key(only_signal))
        return 1;
    work();
    report("deferred work_in=thread ticks=%u", ticks_during_work);

    if (!wait_for_key(work_and_signal))
        return 1;
    report("deferred work_in=handler ticks=%u", ticks_during_work);
    return 0;
}
