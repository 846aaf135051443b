/* A probe takes the place of the tiny kernel's main.c. It puts a student's code through its paces
 * and reports what happened; judge.py, in the lab's folder, gives the verdict. */
#pragma once
#include "labs/addons/addons.h"

/* The numbers that differ from one boot to the next. The machine puts them here. */
#define SETUP ((const uint32_t *)0x800000)

/* Each record starts with this text, which is new for each boot. The checker takes no other line
 * for a record, so an answer cannot make one just by writing to the serial port. */
#define SEAL ((const char *)0x7FFFF0)

/* Whether to run the judge's part with this index. Only a part that is `separate` needs to ask. */
static inline bool probe_wants(int part)
{
    return !(SETUP[-1] >> part & 1);
}

#define CYCLES_PER_PIT_CLOCK 838 /* On exact time the TSC counts nanoseconds. */
#define CYCLES_PER_MS        1000000ULL

/* One record. The checker also sees which ports were written since the one before. Interrupts
 * should be off, and it takes it for the student's doing if they are not. */
#define OBSERVE(...) (probe_begin_record(), print(__VA_ARGS__), print("\n"))
void probe_begin_record(void);

/* Each lab's probe defines the first, and may define the second, which sees every interrupt before
 * its handler does. probe_main starts with interrupts off. */
void probe_main(void);
void probe_sees(struct frame *frame);

/* Stops the CPU for good. A return from probe_main does the same. */
_Noreturn void probe_end(void);

/* A handler must return with interrupts off, unless the probe has called this. A handler that
 * switches threads may turn them on once the switch is over. */
void probe_allow_sti_in_handlers(void);

/* Whether the interrupt found the CPU waiting in hlt. */
bool probe_was_halted(const struct frame *frame);

/* probe_guards.c. Before each record, it reports any write past the end of the answer's arrays. */
void guards_start(void);
void guards_check(void);

/* Turns interrupts off, and tells whether they were on. */
bool probe_interrupts_off(void);

/* While it is forbidden, floating point raises exception 7. It is forbidden in every handler. */
void probe_forbid_floating_point(bool forbidden);

/* Lets interrupts in until *count has reached `wanted`, or the cycles have passed. */
void probe_wait(const volatile uint32_t *count, uint32_t wanted, uint64_t cycles);

/* Makes the PIT raise IRQ0 once. On a machine whose instructions are slower than the PIT's clock,
 * a loop over `clocks` thus interrupts the code that follows at each of its instructions. */
void probe_tick_after(uint32_t clocks);

/* Raises or lowers IRQ7, to which the checker wires a second serial port. */
void probe_set_irq7(bool raised);

/* Starts or stops the RTC's 1024 Hz on IRQ8, and lowers the line. */
void probe_set_irq8(bool running);
