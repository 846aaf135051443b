/* The look that the laboratory screens share: a title, a body of 40 columns, room for a
 * note, and a bar of keys. */
#ifndef DEMO_LABORATORY_LOOK_H
#define DEMO_LABORATORY_LOOK_H

#include <stdint.h>
#include <timer18/palette.h>
#include <timer18/text.h>

enum look_color {
    LOOK_PAPER = PALETTE_FIRST_OWN, /* the page */
    LOOK_PANEL,                     /* behind a graph, or every other row of a table */
    LOOK_BAR,                       /* behind the title and the keys */
    LOOK_RULE,                      /* lines and axes */
    LOOK_DIM,                       /* labels, units and column heads */
    LOOK_TEXT,
    LOOK_BRIGHT, /* the figures that answer the question */
    LOOK_KEY,
    LOOK_ACCENT, /* measured data */
    LOOK_GOOD,
    LOOK_WARN,
    LOOK_BAD,
    LOOK_FIRST_FREE, /* from here to entry 63, colours are a screen's own */
};

/* A screen draws between these two rows of pixels: 16 lines of text, LOOK_LINE apart. */
#define LOOK_TOP    17
#define LOOK_BOTTOM 179
#define LOOK_LINE   10

struct look_key {
    const char *name, *meaning;
};

/* Sets the colours and paints the whole canvas. `keys` ends with {0}, or is NULL. Tab and Esc are
 * added, which leaves room for about 17 characters of names and meanings in three keys. */
void look_page(const char *question, const struct look_key *keys);

/* Redraws the bar of keys for a page that stays up after the run, with Enter and B added. */
void look_closing_keys(const struct look_key *keys);

/* Draws one line above the bar of keys. It starts with the name of a key, unless `key` is NULL. */
void look_note(const char *key, const char *text);

/* Text that replaces what stood there: it first fills `columns` cells with `paper`. */
void look_field(int x, int y, int columns, uint8_t ink, uint8_t paper, const char *format, ...)
    __attribute__((format(printf, 6, 7)));

/* ASCII text, broken at blanks to fit between `left` and `right`, with lines `line` pixels apart.
 * The first line starts at `x`. */
void look_paragraph(int left, int y, int x, int right, int line, const char *text);

#endif
