/* Runs the self-test on a generated PC, and checks the laws of its verdict (docs/selftest.md). */
#include "kernel/selftest/selftest.h"

#include "kernel/cpu/smp.h"
#include "kernel/gfx/display.h"
#include "kernel/lib/numbers.h"
#include "kernel/run/settings.h"
#include "tests/laws/generated_pc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FRAME_NS (14 * MS)

static char records[CHECK_COUNT][512];
static bool kernel_named_it; /* before the verdict */

/* The simulated PC has no display and no other CPU. These keep the real ones out of the link. */

const struct display *display(void)
{
    static const struct display none = {.kind = DISPLAY_NONE};
    return &none;
}

bool display_memory_works(void)
{
    abort();
}

enum smp_state smp_wake(uint32_t id, const struct boot_info *boot_info)
{
    (void)id, (void)boot_info;
    abort();
}

bool smp_ask_tsc(struct round_trip *trip)
{
    (void)trip;
    abort();
}

void smp_park(uint32_t id)
{
    (void)id;
    abort();
}

static void read_record(const char *line)
{
    world_note(line);
    if (!strcmp(line, "selftest state=started"))
        generated_pc_plan_fault(1 + below(2), (int64_t)((3 + options.soak_seconds) * SECOND), true);
    char start[40];
    for (int id = 0; id < CHECK_COUNT; id++)
        if (!strncmp(line, start, snprintf(start, sizeof start, "check name=%s ", check_name(id))))
            snprintf(records[id], sizeof records[id], "%s", line);
    int length = snprintf(start, sizeof start, "warning about=%s ", pc_chip_names[fault.chip]);
    kernel_named_it |= fault.kind && !*records[0] && !strncmp(line, start, length);
}

static bool is_cannot_tell(const struct check *check)
{
    return check->result == CHECK_WARN && !strcmp(check->warning, "cannot tell");
}

/* The PIT's count has too few bits to tell which of two other chips has jumped. */
static bool has_only_two_witnesses(void)
{
    return generated_pc_voters() - (fault.kind == JUMPS && generated_pc_has(PC_PIT)) <= 2;
}

static bool is_named(void)
{
    const char *name = pc_chip_names[fault.chip];
    for (int id = 0; id < SURVEY_CHIPS; id++) {
        const struct check *check = selftest_check(id);
        if (!strcmp(check_name(id), name) && (check->result == CHECK_FAIL || is_cannot_tell(check)))
            return true;
    }
    const struct check *latency = selftest_check(CHECK_LATENCY);
    return latency->result >= CHECK_WARN && strstr(latency->detail, name);
}

/* Law 1. A timer's fault may do no harm while another timer gives the tick, and then it is unseen.
 */
static void check_fault_is_named(int64_t finish_began_ns)
{
    bool is_crystals = fault.kind == STOPS || fault.kind == CHANGES_RATE || fault.kind == JUMPS;
    bool had_time_to_show = world.fault_ns < finish_began_ns;
    bool must_show = is_crystals && fault.chip != PC_LAPIC && had_time_to_show;
    /* With only two chips, a jump of either one is the same thing. */
    bool is_ambiguous = has_only_two_witnesses() &&
                        selftest_count(CHECK_FAIL) + is_cannot_tell(selftest_check(SURVEY_RTC));
    if ((kernel_named_it || must_show) && !is_named() && !is_ambiguous)
        world_fail(1, "the faulty chip is not named");
}

/* Law 2. */
static void check_no_false_alarm(void)
{
    for (int id = 0; id < CHECK_COUNT; id++) {
        const struct check *check = selftest_check(id);
        const char *name = pc_chip_names[fault.chip];
        bool is_about_fault = !strcmp(check_name(id), name) || strstr(check->detail, name);
        bool is_tie = id < SURVEY_CHIPS && has_only_two_witnesses();
        if (check->result == CHECK_FAIL && !(fault.kind && (is_about_fault || is_tie)))
            world_fail(2, "a sound part fails");
        bool is_outside =
            strchr(check->detail, '%') ||
            absolute(strtod(check->detail, NULL)) > (strstr(records[id], "rtc") ? 2000 : 500);
        if (id < SURVEY_CHIPS && check->result == CHECK_PASS && is_outside)
            world_fail(2, "a line passes with a figure outside its limit");
    }
}

/* Law 3. The pages are drawn from selftest_check. */
static void check_all_agree(void)
{
    char digest[1000], part[80];
    selftest_write_digest(digest, sizeof digest);
    bool agree = !strstr(digest, " FAIL\n") == !selftest_count(CHECK_FAIL);
    for (int id = 0; id < CHECK_COUNT; id++) {
        const struct check *check = selftest_check(id);
        bool shows_detail = id != CHECK_RETRACE && id != CHECK_DISPLAY;
        snprintf(part, sizeof part, "\n%s %s%s%s\n", check_name(id),
                 check_result_word(check->result), shows_detail ? " " : "",
                 shows_detail ? check->detail : "");
        agree &= strstr(digest, part) && strstr(records[id], check->detail);
        snprintf(part, sizeof part, " result=%s ",
                 check_result_word(check->result == CHECK_WARN ? CHECK_PASS : check->result));
        agree &= strstr(records[id], part) &&
                 !strstr(records[id], " warning=") == (check->result != CHECK_WARN);
    }
    for (size_t size = 100; size < strlen(digest); size += 7) {
        char shorter[sizeof digest];
        selftest_write_digest(shorter, size);
        agree &= !strncmp(shorter, digest, strlen(shorter)) && digest[strlen(shorter)] == '\n';
    }
    if (!agree)
        world_fail(3, "the verdict, the QR code and the records differ");
}

static void test(void)
{
    generated_pc_boot(read_record, generated_pc_judge_panic);
    options.soak_seconds = (double)between(500, 4000) / 1000;
    int64_t finish_began_ns = 0;
    for (selftest_start(); selftest_is_running(); clock_sleep(FRAME_NS)) {
        if (selftest_progress() < 1)
            finish_began_ns = world_ns();
        selftest_step();
    }
    check_fault_is_named(finish_began_ns - 300 * MS);
    check_no_false_alarm();
    check_all_agree();
}

int main(int argc, char **argv)
{
    return run_seeds(argc, argv, test);
}
