#include "drivers/pic.h"

#include "drivers/x86.h"

#define MASTER 0x20
#define SLAVE  0xA0
#define DATA   1 /* the mask is one port above the command */

#define PORT_SYSTEM_CONTROL 0x61 /* not the 8259's; reading it changes nothing */

#define LINES_PER_CHIP 8
#define SPURIOUS_LINE  7
#define ALL_MASKED     0xFF

#define ICW1_INITIALISE      0x10
#define ICW1_ICW4_FOLLOWS    0x01
#define ICW4_8086_MODE       0x01
#define OCW2_END_INTERRUPT   0x20
#define OCW3_NO_CHANGE       0x08
#define OCW3_READ_REQUESTS   0x0A /* the IRR */
#define OCW3_READ_IN_SERVICE 0x0B /* the ISR */

static uint8_t held_lines;
static uint8_t usual_mask; /* the master's, while some lines are held */

static uint16_t chip_of(int line)
{
    return line < LINES_PER_CHIP ? MASTER : SLAVE;
}

static uint8_t bit_of(int line)
{
    return (uint8_t)(1 << line % LINES_PER_CHIP);
}

/* An old 8259 needs a moment between the words that set it up, and any port access takes about
 * 1 us. The usual choice is a write to port 0x80, but that locks up some HP and Compaq laptops. */
static void write_slowly(uint16_t port, uint8_t value)
{
    out8(port, value);
    in8(PORT_SYSTEM_CONTROL);
}

static void start_chip(uint16_t chip, uint8_t first_vector, uint8_t wiring)
{
    write_slowly(chip, ICW1_INITIALISE | ICW1_ICW4_FOLLOWS);
    write_slowly(chip + DATA, first_vector);
    write_slowly(chip + DATA, wiring);
    write_slowly(chip + DATA, ICW4_8086_MODE);
    write_slowly(chip + DATA, ALL_MASKED);
}

void pic_start(void)
{
    start_chip(MASTER, PIC_FIRST_VECTOR, bit_of(PIC_CASCADE_LINE));
    start_chip(SLAVE, PIC_FIRST_VECTOR + LINES_PER_CHIP, PIC_CASCADE_LINE);
    pic_enable(PIC_CASCADE_LINE, true);
}

bool pic_enable(int line, bool enabled)
{
    uint16_t port = chip_of(line) + DATA;
    uint32_t flags = interrupts_off();
    bool is_put_off = held_lines && chip_of(line) == MASTER;
    uint8_t mask = is_put_off ? usual_mask : in8(port);
    bool was_enabled = !(mask & bit_of(line));
    mask = enabled ? mask & ~bit_of(line) : mask | bit_of(line);
    if (is_put_off)
        usual_mask = mask;
    else
        out8(port, mask);
    interrupts_restore(flags);
    return was_enabled;
}

bool pic_is_enabled(int line)
{
    bool is_masked = in8(chip_of(line) + DATA) & bit_of(line);
    return !is_masked &&
           (chip_of(line) == MASTER || !(in8(MASTER + DATA) & bit_of(PIC_CASCADE_LINE)));
}

void pic_hold(uint8_t lines)
{
    if (!held_lines)
        usual_mask = in8(MASTER + DATA);
    held_lines = lines;
    out8(MASTER + DATA, usual_mask | lines);
}

static bool line_is_set(uint8_t which_register, int line)
{
    out8(chip_of(line), which_register);
    return in8(chip_of(line)) & bit_of(line);
}

bool pic_is_pending(int line)
{
    return line_is_set(OCW3_READ_REQUESTS, line);
}

void pic_acknowledge(int line)
{
    if (chip_of(line) == SLAVE)
        out8(SLAVE, OCW2_END_INTERRUPT);
    out8(MASTER, OCW2_END_INTERRUPT);
}

void pic_acknowledge_irq0(void)
{
    out8(MASTER, OCW2_END_INTERRUPT);
}

uint64_t rdtsc_after_read(void)
{
    out8(MASTER, OCW3_NO_CHANGE);
    return rdtsc();
}

bool pic_dismiss_spurious(int line)
{
    if (line % LINES_PER_CHIP != SPURIOUS_LINE || line_is_set(OCW3_READ_IN_SERVICE, line))
        return false;
    if (chip_of(line) == SLAVE) /* the master did see a real request, from the slave */
        pic_acknowledge(PIC_CASCADE_LINE);
    return true;
}
