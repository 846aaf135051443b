/* An unsorted array, a divided timer, one ring for each interrupt, and a mask when idle. */
#include "labs/addons/addons.h"
#include "labs/addons/critical.h"
#include "labs/addons/lapic.h"

static struct alarm *waiting[17];
static uint32_t count, entry, rate;
static volatile bool woken;

void alarms_start(uint8_t vector, uint32_t counts_per_us)
{
    entry = vector;
    rate = counts_per_us;
    lapic_write(0x3E0, 3);
    lapic_write(0x320, entry | 0x10000);
}

static struct alarm **soonest(void)
{
    struct alarm **best = waiting;
    for (uint32_t i = 1; i < count; i++)
        if (waiting[i]->deadline_us < (*best)->deadline_us)
            best = &waiting[i];
    return best;
}

static void arm(void)
{
    lapic_write(0x320, count ? entry : entry | 0x10000);
    if (!count)
        return;
    int64_t wait = (int64_t)((*soonest())->deadline_us - now_us());
    wait = wait < 0 ? 0 : wait > 2000000 ? 2000000 : wait;
    lapic_write(0x380, wait * rate / 16 + 1);
}

void alarm_set(struct alarm *alarm)
{
    uint32_t flags = critical_begin();
    waiting[count++] = alarm;
    arm();
    critical_end(flags);
}

void alarm_interrupt(struct frame *frame)
{
    (void)frame;
    lapic_write(0xB0, 0);
    struct alarm **slot = soonest(), *alarm = *slot;
    if (count && alarm->deadline_us <= now_us()) {
        *slot = waiting[--count];
        alarm->ring(alarm);
    }
    arm();
}

static void wake(struct alarm *alarm)
{
    (void)alarm;
    woken = true;
}

void sleep_until(uint64_t deadline_us)
{
    static struct alarm alarm = {.ring = wake};
    if (now_us() >= deadline_us)
        return;
    woken = false;
    alarm.deadline_us = deadline_us;
    alarm_set(&alarm);
    for (;;) {
        __asm__ volatile("cli" : : : "memory");
        if (woken)
            break;
        __asm__ volatile("sti; hlt" : : : "memory");
    }
    interrupts_on();
}
