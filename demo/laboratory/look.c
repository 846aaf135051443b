#include "demo/laboratory/look.h"

#include "kernel/lib/format.h"
#include "kernel/lib/utf8.h"

#include <timer18/canvas.h>

#define MARGIN       4
#define TITLE_HEIGHT 13
#define NOTE_Y       180
#define KEY_BAR_Y    189
#define KEY_Y        191
#define KEY_GAP      5 /* between a key and its meaning */
#define KEY_SPACING  9 /* between a meaning and the next key */

static void set_colors(void)
{
    palette_set(LOOK_PAPER, 0x0C1020);
    palette_set(LOOK_PANEL, 0x182038);
    palette_set(LOOK_BAR, 0x202C54);
    palette_set(LOOK_RULE, 0x38486C);
    palette_set(LOOK_DIM, 0x8090B4);
    palette_set(LOOK_TEXT, 0xC4D0E8);
    palette_set(LOOK_BRIGHT, 0xFFFFFF);
    palette_set(LOOK_KEY, 0xFFE050);
    palette_set(LOOK_ACCENT, 0x50C0FF);
    palette_set(LOOK_GOOD, 0x60E090);
    palette_set(LOOK_WARN, 0xFFA840);
    palette_set(LOOK_BAD, 0xFF6068);
}

/* Returns where the next key may start. */
static int draw_key(int x, struct look_key key)
{
    x = text_draw(x, KEY_Y, LOOK_KEY, TEXT_NO_PAPER, "%s", key.name) + KEY_GAP;
    return text_draw(x, KEY_Y, LOOK_TEXT, TEXT_NO_PAPER, "%s", key.meaning) + KEY_SPACING;
}

static int width_of(struct look_key key)
{
    return (utf8_length(key.name) + utf8_length(key.meaning)) * TEXT_CELL + KEY_GAP;
}

/* The last two keys go to the right. */
static void draw_key_bar(const struct look_key *keys, struct look_key one, struct look_key other)
{
    canvas_fill(0, KEY_BAR_Y, CANVAS_WIDTH, CANVAS_HEIGHT - KEY_BAR_Y, LOOK_BAR);
    for (int x = MARGIN; keys && keys->name; keys++)
        x = draw_key(x, *keys);
    int x = CANVAS_WIDTH - MARGIN - width_of(one) - KEY_SPACING - width_of(other);
    draw_key(draw_key(x, one), other);
}

void look_closing_keys(const struct look_key *keys)
{
    draw_key_bar(keys, (struct look_key){"Enter", "again"}, (struct look_key){"B", "reboot"});
}

void look_page(const char *question, const struct look_key *keys)
{
    set_colors();
    canvas_fill(0, 0, CANVAS_WIDTH, CANVAS_HEIGHT, LOOK_PAPER);
    canvas_fill(0, 0, CANVAS_WIDTH, TITLE_HEIGHT, LOOK_BAR);
    canvas_fill(0, TITLE_HEIGHT, CANVAS_WIDTH, 1, LOOK_ACCENT);
    text_draw(MARGIN, 3, LOOK_BRIGHT, TEXT_NO_PAPER, "%s", question);
    draw_key_bar(keys, (struct look_key){"Tab", "next"}, (struct look_key){"Esc", "end"});
}

void look_note(const char *key, const char *text)
{
    canvas_fill(0, LOOK_BOTTOM, CANVAS_WIDTH, KEY_BAR_Y - LOOK_BOTTOM, LOOK_PANEL);
    int x = key ? text_draw(MARGIN, NOTE_Y, LOOK_KEY, TEXT_NO_PAPER, "%s", key) + KEY_GAP : MARGIN;
    text_draw(x, NOTE_Y, key ? LOOK_TEXT : LOOK_DIM, TEXT_NO_PAPER, "%s", text);
}

void look_field(int x, int y, int columns, uint8_t ink, uint8_t paper, const char *format, ...)
{
    char line[2 * CANVAS_WIDTH / TEXT_CELL + 1]; /* a µ or a ± takes two bytes */
    va_list arguments;
    va_start(arguments, format);
    format_list(line, sizeof line, FORMAT_PLAIN, format, arguments);
    va_end(arguments);
    canvas_fill(x, y, columns * TEXT_CELL, TEXT_CELL, paper);
    text_draw(x, y, ink, TEXT_NO_PAPER, "%s", line);
}

void look_paragraph(int left, int y, int x, int right, int line, const char *text)
{
    while (*text) {
        int length = 0;
        while (text[length] && text[length] != ' ')
            length++;
        if (x + length * TEXT_CELL > right) {
            x = left;
            y += line;
        }
        x = text_draw(x, y, LOOK_TEXT, TEXT_NO_PAPER, "%.*s", length, text) + TEXT_CELL;
        text += length + (text[length] == ' ');
    }
}
