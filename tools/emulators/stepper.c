/* Lets stepped.py say how far QEMU's exact time may go. QEMU loads this file as a library.
 *
 * QEMU's own means will not do. The monitor's "stop" and a watchdog both stop the CPU a little
 * later, when the host gets round to it. A breakpoint is exact, but makes the time jump to the
 * next timer. And a stopped machine takes no keys.
 *
 * Under -icount, QEMU lets no instruction run and no time pass beyond a timer that is due. So a
 * timer that nobody ever serves is a wall. The machine stands at the wall, though it counts as
 * running, and the guest cannot tell that it stood there.
 *
 * A command is one number: the time in nanoseconds at which the wall is to stand next. The answer,
 * when the machine is there, is the time. QEMU then sleeps until the next command.
 *
 * The library only adds timers and handlers. It replaces no part of QEMU. */

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define CHANNEL       STDIN_FILENO /* a socket: commands come in, and answers go out */
#define SERVE_MONITOR (-1) /* a command with no answer: wake up, but leave the wall where it is */

/* QEMU exports these functions for its modules, and installs no header for them. Its structures
 * are only passed on, so any block that is large enough will do for one. */
#define QEMU_CLOCK_VIRTUAL 1
#define SCALE_NS           1
#define G_IO_IN            1
struct opaque {
    void *room[32];
};
void timerlistgroup_init(struct opaque *group, void (*notify)(void *, int), void *data);
void timer_init_full(struct opaque *timer, struct opaque *group, int clock, int scale,
                     int attributes, void (*expired)(void *), void *data);
void timer_mod_ns(struct opaque *timer, int64_t ns);
int64_t qemu_clock_get_ns(int clock);
bool runstate_is_running(void);
void *qemu_add_vm_change_state_handler(void (*changed)(void *, bool, int), void *data);
__attribute__((weak)) unsigned g_unix_fd_add(int fd, int condition, int (*ready)(int, int, void *),
                                             void *data);

/* These change only under QEMU's big lock. */
static struct opaque unserved_timers, wall, arrival;
static bool owes_answer;

static void answer(void)
{
    int64_t now_ns = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
    if (owes_answer)
        send(CHANNEL, &now_ns, sizeof now_ns, MSG_NOSIGNAL);
    owes_answer = false;
}

static void obey_command(int receive_flags)
{
    int64_t wall_ns;
    ssize_t size = recv(CHANNEL, &wall_ns, sizeof wall_ns, receive_flags);
    if (size == 0) /* The test has gone. */
        _exit(EXIT_FAILURE);
    if (size != sizeof wall_ns || wall_ns == SERVE_MONITOR)
        return;
    owes_answer = true;
    /* The wall moves last, so that time cannot pass before both timers are set. */
    timer_mod_ns(&arrival, wall_ns);
    timer_mod_ns(&wall, wall_ns);
    if (!runstate_is_running())
        answer();
}

static void on_arrival(void *unused)
{
    (void)unused;
    if (!owes_answer)
        return;
    answer();
    obey_command(0);
}

/* A machine that has stopped, as after a reset with -no-shutdown, will never arrive. */
static void on_run_state(void *unused, bool is_running, int state)
{
    (void)unused, (void)state;
    if (!is_running)
        answer();
}

static void ignore_notice(void *unused, int clock)
{
    (void)unused, (void)clock;
}

static int on_command(int fd, int condition, void *unused)
{
    (void)fd, (void)condition, (void)unused;
    static bool has_timers;
    if (!has_timers) { /* QEMU had no clocks yet when the library was loaded. */
        timerlistgroup_init(&unserved_timers, ignore_notice, NULL);
        timer_init_full(&wall, &unserved_timers, QEMU_CLOCK_VIRTUAL, SCALE_NS, 0, NULL, NULL);
        timer_init_full(&arrival, NULL, QEMU_CLOCK_VIRTUAL, SCALE_NS, 0, on_arrival, NULL);
        qemu_add_vm_change_state_handler(on_run_state, NULL);
        has_timers = true;
    }
    obey_command(MSG_DONTWAIT);
    return true;
}

__attribute__((constructor)) static void start(void)
{
    /* Debian starts QEMU through a shell script. The shell loads this library too, and has no GLib.
     */
    if (!g_unix_fd_add)
        return;
    g_unix_fd_add(CHANNEL, G_IO_IN, on_command, NULL);
    const int64_t power_on_ns = 0; /* This first answer shows that QEMU has loaded the library. */
    send(CHANNEL, &power_on_ns, sizeof power_on_ns, MSG_NOSIGNAL);
}
