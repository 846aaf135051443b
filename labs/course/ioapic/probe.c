/* Lab ioapic: has four IRQs routed, one of them twice, and then three devices interrupt. */
#include "labs/course/probe.h"
#include "labs/addons/lapic.h"

/* The setup has two numbers, and then a row for each route: the PIT's, the RTC's, that of the
 * device on input 7, and one with no device. That one is routed again, to the next vector. */
enum { APIC_ID, SPARE_OVERRIDES_BELOW, FIRST_ROUTE, ROUTES = 4 };
struct route {
    uint32_t irq, vector, input, level_triggered, active_low;
};
enum { PIT, RTC, INPUT_7, NO_DEVICE };
enum part { THE_START, THE_ROUTES, REAL_INTERRUPTS };

#define PORT_MASTER_MASK 0x21
#define PORT_SLAVE_MASK  0xA1

#define IOAPIC_SELECT (*(volatile uint32_t *)0xFEC00000)
#define IOAPIC_WINDOW (*(volatile uint32_t *)0xFEC00010)
#define FIRST_ENTRY   0x10
#define INPUTS        24
#define STALE_LOW     0x0001A9FE /* masked, level, active low, logical, lowest priority */
#define STALE_HIGH    0xFF000000

#define LAPIC_ID    0x20
#define WANTED      3
#define IRQS        16
#define DECOY_INPUT 22

static int device;
static volatile uint32_t arrived;
static uint32_t last_vector;

static void handler(struct frame *frame)
{
    probe_set_irq7(false);
    probe_set_irq8(false);
    last_vector = frame->vector;
    arrived++;
    ioapic_end_of_interrupt();
}

/* Lists an override for each route that needs one, and returns how many there are. Before those
 * come overrides that change nothing, for IRQs that will not be routed. A decoy lies on each side
 * of the list, for an answer that reads too far. */
static int list_overrides(const struct route *routes, struct irq_override *list)
{
    int count = 0;
    for (uint32_t irq = 0; irq < SETUP[SPARE_OVERRIDES_BELOW]; irq++) {
        bool is_routed = false;
        for (int i = 0; i < ROUTES; i++)
            is_routed |= routes[i].irq == irq;
        if (!is_routed)
            list[count++] = (struct irq_override){irq, irq, false, false};
    }
    for (const struct route *r = routes + ROUTES; r-- > routes;)
        if (r->input != r->irq || r->level_triggered || r->active_low)
            list[count++] =
                (struct irq_override){r->irq, r->input, r->level_triggered, r->active_low};
    list[-1] = list[count] = (struct irq_override){routes[RTC].irq, DECOY_INPUT, false, false};
    return count;
}

/* The task promises only that the inputs are masked. Firmware may have used them before. */
static void leave_stale_entries(void)
{
    for (int half = 0; half < 2 * INPUTS; half++) {
        IOAPIC_SELECT = FIRST_ENTRY + half;
        IOAPIC_WINDOW = half % 2 ? STALE_HIGH : STALE_LOW;
    }
}

void probe_main(void)
{
    const struct route *routes = (const struct route *)&SETUP[FIRST_ROUTE];
    static struct irq_override with_decoys[1 + IRQS + 1];
    struct irq_override *overrides = with_decoys + 1;
    int count = list_overrides(routes, overrides);

    interrupts_start();
    for (int vector = 32; vector < VECTORS; vector++)
        interrupt_set_handler(vector, handler);
    probe_tick_after(1); /* After this the PIT is silent. */
    pic_start(32, 40);
    out8(PORT_MASTER_MASK, 0);
    out8(PORT_SLAVE_MASK, 0);
    lapic_start();
    lapic_write(LAPIC_ID, SETUP[APIC_ID] << 24);
    leave_stale_entries();
    OBSERVE("ready");
    ioapic_start(overrides, count);
    OBSERVE("started");
    for (int i = 0; i < ROUTES; i++) {
        ioapic_route(routes[i].irq, routes[i].vector);
        OBSERVE("routed");
    }
    ioapic_route(routes[NO_DEVICE].irq, routes[NO_DEVICE].vector + 1);
    OBSERVE("routed");
    if (!probe_wants(REAL_INTERRUPTS))
        return;
    for (device = PIT; device <= INPUT_7; device++) {
        arrived = 0;
        for (int i = 1; i <= WANTED; i++) {
            if (device == PIT)
                probe_tick_after(100);
            probe_set_irq8(device == RTC);
            probe_set_irq7(device == INPUT_7);
            probe_wait(&arrived, i, 5 * CYCLES_PER_MS);
        }
        OBSERVE("ran arrived=%u vector=%u", arrived, last_vector);
    }
}
