/* Lab keyboard: has the 8042 deliver series of bytes, and compares what comes out of the ring. */
#include "labs/course/probe.h"

enum { IRQ0_VECTOR, FIRST_BYTE, HAS_EARLY_BYTE };
enum part { START, RING, FULL_RING, RACES, LONG_RUN, TYPED_KEYS };

#define PORT_DATA        0x60
#define PORT_COMMAND     0x64
#define STATUS_HAS_BYTE  0x01
#define ECHO_AS_KEYBOARD 0xD2 /* The next byte written comes back as if it had been typed. */
#define PROMISED_ROOM    15
#define FLOOD            600
#define GREAT_FLOOD      4200
#define LONG_RUN_STAGES  8
#define POLLS_IN_A_WAIT  200
#define SWEEP_CYCLES     (2500 * CYCLES_PER_MS) /* This bounds the sweep of a very large ring. */

static uint32_t sent, got, interrupts, tick_eip;
static uint32_t room;      /* the number of bytes that the ring kept in a flood */
static uint32_t total_got; /* since the start; an answer's indexes have moved this far */
static volatile uint32_t ticked;
static uint32_t copies = 1;     /* how many times in a row each value is sent */
static uint64_t handler_cycles; /* of the latest IRQ1 */
static uint8_t
    first_byte; /* A series goes on from the one before, so no value repeats by chance. */
static bool wrong, left_off, value_matters;
static int wrong_value;

static uint8_t nth_byte(uint32_t n)
{
    n /= copies;
    return first_byte + n * 37 + n / 256;
}

static void echo(uint8_t byte)
{
    out8(PORT_COMMAND, ECHO_AS_KEYBOARD);
    out8(PORT_DATA, byte);
}

static void send(void)
{
    echo(nth_byte(sent++));
}

/* Call with interrupts on. Returns false when there is nothing more, or something wrong. */
static bool receive(void)
{
    int value = keyboard_read();
    left_off |= !probe_interrupts_off();
    interrupts_on();
    if (value == NO_KEY || wrong)
        return false;
    total_got++;
    /* A full ring may have dropped some bytes, and then have had room for the tick's byte. */
    if (ticked && got >= PROMISED_ROOM && got < sent && value != nth_byte(got) &&
        value == nth_byte(sent - 1))
        got = sent - 1;
    wrong = got == sent || value != nth_byte(got);
    wrong_value = value;
    got += !wrong;
    return !wrong;
}

/* Returns whether all went well. The ring may have dropped whatever it has no room for. */
static bool receive_all(void)
{
    while (receive()) {
    }
    return !wrong && !left_off && (got == sent || got >= PROMISED_ROOM);
}

static void report(void)
{
    probe_interrupts_off();
    OBSERVE("series sent=%u got=%u wrong=%u value=%u wanted=%u interrupts=%u held=%u left_off=%u "
            "eip=%u value_matters=%u",
            sent, got, wrong, wrong_value, nth_byte(got), interrupts,
            in8(PORT_COMMAND) & STATUS_HAS_BYTE, left_off, tick_eip, value_matters);
    first_byte = nth_byte(sent);
    sent = got = interrupts = ticked = tick_eip = 0;
    wrong = left_off = value_matters = false;
}

static bool burst(uint32_t length)
{
    sent = got = 0;
    interrupts_on();
    while (sent < length)
        send();
    return receive_all();
}

static bool comes_through(uint8_t byte)
{
    int last = NO_KEY, value;
    echo(byte);
    for (int i = 0; i <= PROMISED_ROOM && (value = keyboard_read()) != NO_KEY; i++)
        last = value;
    return last == byte;
}

/* Whether this value is lost every time, while another one comes through in between. */
static bool is_always_lost(uint8_t byte)
{
    for (int i = 0; i < 3; i++)
        if (!comes_through(SETUP[FIRST_BYTE]) || comes_through(byte))
            return false;
    return true;
}

static void series(int bursts, int length)
{
    interrupts_on();
    for (int i = 0; i < bursts && got == sent; i++) {
        for (int j = 0; j < length; j++)
            send();
        receive_all();
    }
    value_matters = got < sent && is_always_lost(nth_byte(got));
    report();
}

static void flood(uint32_t length)
{
    burst(length);
    room = got > PROMISED_ROOM ? got : PROMISED_ROOM;
    report();
}

/* Overfills the ring again and again, until `total` bytes have come out since the start. The first
 * burst is cut, so that the ring is full while the byte with that number is in its middle. */
static void overfill_until(uint32_t total)
{
    bool right = total <= total_got || burst((total - total_got + room / 2) % room);
    while (right && total_got < total)
        right = burst(room + 1);
    report();
}

void probe_sees(struct frame *frame)
{
    interrupts += frame->vector == SETUP[IRQ0_VECTOR] + IRQ_KEYBOARD;
}

/* IRQ1 follows at once, at the same instruction. */
static void send_from_tick(struct frame *frame)
{
    tick_eip = frame->eip;
    ticked = 1;
    send();
    pic_end_of_interrupt(IRQ_PIT);
}

/* A byte arrives at each instruction of a keyboard_read, while `waiting` others wait. */
static void interrupt_a_read(uint32_t waiting)
{
    bool too_late = false, right = true;
    uint64_t end = rdtsc() + SWEEP_CYCLES;
    for (uint32_t clocks = 1; right && !too_late && rdtsc() < end; clocks++) {
        sent = got = ticked = 0;
        interrupts_on();
        while (sent < waiting)
            send();
        probe_tick_after(clocks);
        receive();
        too_late = !ticked;
        while (!ticked) {
        }
        right = receive_all();
    }
    report();
}

static void timed_interrupt(struct frame *frame)
{
    uint64_t start = rdtsc();
    keyboard_interrupt(frame);
    handler_cycles = rdtsc() - start;
}

/* IRQ1 comes with no byte, while `waiting` others are in the ring. */
static void interrupt_falsely(uint32_t waiting)
{
    interrupts_on();
    while (sent < waiting)
        send();
    probe_interrupts_off();
    echo(nth_byte(sent));
    in8(PORT_DATA); /* The byte is gone, but the 8259 still has its request. */
    interrupts_on();
    receive_all();
    report();
}

/* A wait with a bound is still a wait. A loop that polls the controller is the measure of one. */
static void time_idle_calls(void)
{
    interrupts_on();
    uint64_t start = rdtsc();
    keyboard_read();
    uint64_t read_at = rdtsc();
    for (int i = 0; i < POLLS_IN_A_WAIT; i++)
        in8(PORT_COMMAND);
    uint64_t polled_at = rdtsc();
    probe_interrupts_off();
    OBSERVE("idle handler=%llu read=%llu wait=%llu", handler_cycles, read_at - start,
            polled_at - read_at);
}

static void try_full_ring(void)
{
    flood(FLOOD);
    series(2, PROMISED_ROOM);
    overfill_until((total_got / 256 + 2) * 256);

    interrupt_falsely(0);
    interrupt_falsely(3);
    time_idle_calls();
    series(1, 3);
}

static void try_races(void)
{
    probe_tick_after(1);
    pic_unmask(IRQ_PIT);
    probe_wait(&ticked, 1, CYCLES_PER_MS);
    interrupts_on();
    receive_all();
    uint32_t waiting[] = {0, 1, 2, PROMISED_ROOM - 1, room - 1, room};
    for (uint32_t i = 0; i < sizeof waiting / sizeof *waiting; i++)
        interrupt_a_read(waiting[i]);
}

static void try_long_run(void)
{
    flood(GREAT_FLOOD);
    for (uint32_t stage = 1; stage <= LONG_RUN_STAGES; stage++)
        overfill_until(stage * 0x10000 / LONG_RUN_STAGES);
}

static _Noreturn void listen(void)
{
    OBSERVE("listening");
    for (;;) {
        interrupts = 0;
        interrupts_on();
        int code = keyboard_read();
        probe_interrupts_off();
        if (code != NO_KEY)
            OBSERVE("key code=%u", code);
        else if (!interrupts) /* A byte that came just after the read would not end the halt. */
            __asm__ volatile("sti; hlt; cli" : : : "memory");
    }
}

void probe_main(void)
{
    first_byte = SETUP[FIRST_BYTE];
    interrupts_start();
    interrupt_set_handler(SETUP[IRQ0_VECTOR] + IRQ_PIT, send_from_tick);
    interrupt_set_handler(SETUP[IRQ0_VECTOR] + IRQ_KEYBOARD, timed_interrupt);
    if (SETUP[HAS_EARLY_BYTE])
        send(); /* This key was pressed while the PC booted. It may be kept or thrown away. */
    pic_start(SETUP[IRQ0_VECTOR], SETUP[IRQ0_VECTOR] + 8);
    OBSERVE("ready");
    keyboard_start();
    OBSERVE("started");
    interrupts_on();
    receive_all();
    report();

    series(1, 1);
    series(1, 3);
    series(1, PROMISED_ROOM);
    series(40, 7);
    copies = 3; /* A key that is held down repeats its byte. */
    series(3, 4);
    copies = 1;
    if (probe_wants(FULL_RING))
        try_full_ring();
    if (probe_wants(RACES))
        try_races();
    if (probe_wants(LONG_RUN))
        try_long_run();
    if (probe_wants(TYPED_KEYS))
        listen();
}
