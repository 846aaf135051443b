#include "demo/laboratory/selftest_help.h"

#include "kernel/lib/numbers.h"

#include <timer18/canvas.h>

/* Positions and sizes are in pixels. A word and its meaning get four lines of 39 columns. */
#define LEFT           4
#define LINE           9
#define WORD_HEIGHT    (4 * LINE + 4)
#define WORDS_PER_PAGE 4

/* The checks, in the order of the verdict's page, and then the other words of that page. */
static const struct {
    const char *word, *meaning;
} words[] = {
    {"tsc", "The counter inside the CPU. Most systems tell the time by it. Does it keep pace with "
            "the other timers?"},
    {"hpet", "A fast timer on the mainboard, in PCs since about 2005. Does it keep pace with the "
             "others?"},
    {"pmtimer", "The mainboard's power management timer. Does it keep pace with the others?"},
    {"pit", "The timer of the first IBM PC. Some new PCs switch it off. Does it keep pace with the "
            "others?"},
    {"rtc", "The battery clock, which keeps the date while the PC is off. Is its date valid, and "
            "does it keep pace?"},
    {"irq0", "The tick: a timer interrupts the CPU at a steady rate. Do as many ticks arrive as "
             "were due?"},
    {"retrace", "A VGA card's signal that the monitor has drawn a picture. Without it, motion may "
                "tear. UEFI has none."},
    {"display", "Does the video memory keep what is written to it?"},
    {"cpus", "Each CPU core has its own TSC. Do they all show the same time?"},
    {"stalls", "Moments when the firmware, or the host of a virtual machine, takes the CPU away. "
               "How long do they last?"},
    {"latency", "When a timer fires, how long does the CPU take to answer?"},
    {"keyboard", "Which keyboards did timer18 find? This says nothing about time."},
    {"pass, fail", "Pass means that the part works. Fail means that time would be wrong, or that "
                   "the part is broken."},
    {"warn", "This is still a pass. But something comes late, may go wrong under an OS, or could "
             "not be judged."},
    {"skip", "This PC lacks the part, or the check is off. That is no fault."},
    {"ppm, us", "A ppm is one part in a million: a clock at +12 ppm gains a second a day. A us is "
                "a millionth of a second."},
};

int help_page_count(void)
{
    return ((int)COUNT_OF(words) + WORDS_PER_PAGE - 1) / WORDS_PER_PAGE;
}

void help_page_paint(const struct look_key *keys, int page)
{
    char title[CANVAS_WIDTH / TEXT_CELL + 1];
    text_format(title, sizeof title, "What the checks mean, page %d of %d", page + 1,
                help_page_count());
    look_page(title, keys);
    int first = page * WORDS_PER_PAGE, end = MIN(first + WORDS_PER_PAGE, (int)COUNT_OF(words));
    for (int i = first, y = LOOK_TOP + 2; i < end; i++, y += WORD_HEIGHT) {
        int x = text_draw(LEFT, y, LOOK_ACCENT, TEXT_NO_PAPER, "%s: ", words[i].word);
        look_paragraph(LEFT, y, x, CANVAS_WIDTH - LEFT, LINE, words[i].meaning);
    }
    look_note("F1", page + 1 < help_page_count() ? "or H: next page" : "or H: back to the checks");
}
