/* A small printf. GCC accepts every conversion of standard C in a format, even those that this file
 * cannot show. Such a conversion must still take its argument. If it did not, the next conversion
 * would get the wrong argument. */
#include "kernel/lib/format.h"

#include "kernel/lib/memory.h"
#include "kernel/lib/numbers.h"
#include "kernel/lib/utf8.h"

#include <stdbool.h>
#include <stdint.h>
#include <timer18/text.h>

#define DEFAULT_DECIMALS 6
#define MOST_DIGITS      64 /* of an integer, which is in binary */
#define FRACTION_WORDS   34 /* the smallest double is 2^-1074 */
#define WORD_RANGE       4294967296.0
#define HALF_A_WORD      0x80000000U
#define CANNOT_SHOW      "?"

static const char decimal_digits[] = "0123456789";
static const char lower_hex_digits[] = "0123456789abcdef";
static const char upper_hex_digits[] = "0123456789ABCDEF";

struct output {
    char *next;
    size_t room; /* bytes that still fit, not counting the final NUL */
    bool cut;
};

struct conversion {
    bool left, zeros, hex_prefix;
    char plus;            /* what stands before a number that is not negative; 0 for nothing */
    int width, precision; /* in bytes; precision is negative when not given */
    int bits;             /* of an integer's type */
    bool is_long, is_long_double;
};

static void put(struct output *out, char c)
{
    if (out->room) {
        *out->next++ = c;
        out->room--;
    } else {
        out->cut = true;
    }
}

static void put_bytes(struct output *out, const char *text, size_t length)
{
    while (length--)
        put(out, *text++);
}

static void put_repeated(struct output *out, char c, int64_t count)
{
    for (; count > 0 && !out->cut; count--)
        put(out, c);
}

/* Starts a field of `prefix` (a sign or 0x) and `length` more bytes. Returns the number of blanks
 * that must follow them. */
static int64_t start_field(struct output *out, const struct conversion *how, const char *prefix,
                           int64_t length)
{
    int64_t padding = how->width - length - (int)strlen(prefix);
    put_repeated(out, ' ', how->left || how->zeros ? 0 : padding);
    for (const char *next = prefix; *next; next++)
        put(out, *next);
    put_repeated(out, '0', how->zeros && !how->left ? padding : 0);
    return how->left ? padding : 0;
}

/* Starts a field with an integer of at least `least` digits, leaving room for `more` bytes. */
static int64_t start_number(struct output *out, const struct conversion *how, const char *digits,
                            bool negative, uint64_t value, int least, int64_t more)
{
    char text[MOST_DIGITS];
    unsigned base = strlen(digits);
    int count = 0;
    do { /* the last digit comes out first */
        text[count++] = digits[value % base];
        value /= base;
    } while (value);

    char sign[] = {negative ? '-' : how->plus, '\0'};
    const char *prefix = how->hex_prefix && base == 16 ? "0x" : sign;
    int64_t blanks = start_field(out, how, prefix, MAX(count, least) + more);
    put_repeated(out, '0', (int64_t)least - count);
    while (count > 0)
        put(out, text[--count]);
    return blanks;
}

static void put_integer(struct output *out, const struct conversion *how, const char *digits,
                        bool negative, uint64_t value)
{
    put_repeated(out, ' ', start_number(out, how, digits, negative, value, how->precision, 0));
}

/* The exact fractional part of a number, in base 2^32. The first word is the most significant. */
struct fraction {
    int count;
    uint32_t words[FRACTION_WORDS];
};

static void set_fraction(struct fraction *fraction, long double value)
{
    for (fraction->count = 0; value > 0 && fraction->count < FRACTION_WORDS;) {
        value *= WORD_RANGE;
        uint32_t word = (uint32_t)value;
        fraction->words[fraction->count++] = word;
        value -= word;
    }
}

/* Multiplies the fraction by 10. The integer part of the result is the next decimal. */
static int take_decimal(struct fraction *fraction)
{
    uint64_t carry = 0;
    for (int i = fraction->count - 1; i >= 0; i--) {
        carry += fraction->words[i] * UINT64_C(10);
        fraction->words[i] = (uint32_t)carry;
        carry >>= 32;
    }
    while (fraction->count && !fraction->words[fraction->count - 1])
        fraction->count--;
    return (int)carry;
}

/* Rounding up adds one to the last digit that is not a 9, and turns the 9s after it into zeros.
 * So the decimals are computed twice: first to find that digit, and then to write them. */
static void put_float(struct output *out, const struct conversion *how, long double value)
{
    long double size = value < 0 ? -value : value;
    if (!(size < (double)INT64_MAX)) { /* also true of a NaN */
        int64_t blanks = start_field(out, how, "", 1);
        put(out, CANNOT_SHOW[0]);
        put_repeated(out, ' ', blanks);
        return;
    }
    int decimals = how->precision < 0 ? DEFAULT_DECIMALS : how->precision;
    int64_t whole = (int64_t)size;
    struct fraction fraction;
    int last_not_9 = 0, last_not_0 = 0; /* places after the point; 0 is the whole part */

    set_fraction(&fraction, size - whole);
    for (int place = 1; place <= decimals && fraction.count; place++) {
        int digit = take_decimal(&fraction);
        last_not_9 = digit != 9 ? place : last_not_9;
        last_not_0 = digit != 0 ? place : last_not_0;
    }
    bool round_up = fraction.count && fraction.words[0] >= HALF_A_WORD;
    int last = round_up ? last_not_9 : last_not_0;
    uint64_t rounded = (uint64_t)whole + (round_up && last == 0);

    int64_t blanks = start_number(out, how, decimal_digits, value < 0 && (rounded || last), rounded,
                                  1, decimals ? decimals + INT64_C(1) : 0);
    put_repeated(out, '.', decimals > 0);
    set_fraction(&fraction, size - whole);
    for (int place = 1; place <= last; place++)
        put(out, decimal_digits[take_decimal(&fraction) + (round_up && place == last)]);
    put_repeated(out, '0', decimals - last);
    put_repeated(out, ' ', blanks);
}

static bool is_printable(char c)
{
    return c >= ' ' && c <= '~';
}

static size_t escaped_size(char c)
{
    if (!is_printable(c))
        return strlen("\\xNN");
    if (c == '"' || c == '\\')
        return strlen("\\\"");
    return 1;
}

/* Writes a field's value in a record. If it must be cut, it keeps its closing quote. */
static void put_value(struct output *out, const char *text, size_t length)
{
    bool bare = length > 0;
    for (size_t i = 0; i < length; i++)
        if (escaped_size(text[i]) > 1 || text[i] == ' ' || text[i] == '=')
            bare = false;
    if (bare) {
        put_bytes(out, text, length);
        return;
    }
    size_t size = strlen("\"\""), fitting = 0;
    if (out->room < size)
        return;
    while (fitting < length && (size += escaped_size(text[fitting])) <= out->room)
        fitting++;
    if (fitting < length)
        length = utf8_whole_part(text, fitting);

    put(out, '"');
    for (; length; length--, text++) {
        if (escaped_size(*text) > 1)
            put(out, '\\');
        if (is_printable(*text)) {
            put(out, *text);
        } else {
            put(out, 'x');
            put(out, lower_hex_digits[(uint8_t)*text / 16]);
            put(out, lower_hex_digits[(uint8_t)*text % 16]);
        }
    }
    put(out, '"');
}

static void put_text(struct output *out, const struct conversion *how, enum format_style style,
                     const char *text)
{
    size_t length = 0, limit = how->precision < 0 ? SIZE_MAX : (size_t)how->precision;
    while (length < limit && text[length])
        length++;
    if (length == limit)
        length = utf8_whole_part(text, length);
    if (style == FORMAT_RECORD) {
        put_value(out, text, length);
        return;
    }
    int64_t blanks = start_field(out, how, "", (int64_t)length);
    put_bytes(out, text, length);
    put_repeated(out, ' ', blanks);
}

static bool is_one_of(char c, const char *set)
{
    while (*set && *set != c)
        set++;
    return *set;
}

/* Steps past `word` if the format continues with that word. */
static bool skip(const char **format, const char *word)
{
    const char *next = *format;
    while (*word)
        if (*next++ != *word++)
            return false;
    *format = next;
    return true;
}

static int read_count(const char **format, va_list *arguments)
{
    if (skip(format, "*"))
        return va_arg(*arguments, int);
    int amount = 0;
    while (**format >= '0' && **format <= '9')
        amount = amount * 10 + (*(*format)++ - '0');
    return amount;
}

/* Reads the letters that give the argument's type. */
static void read_type(struct conversion *how, const char **format, va_list *arguments)
{
    if (skip(format, "hh")) {
        how->bits = 8;
    } else if (skip(format, "h")) {
        how->bits = 16;
    } else if (skip(format, "ll") || skip(format, "j") || skip(format, "q") || skip(format, "L")) {
        how->bits = 64;
        how->is_long_double = true;
    } else if (skip(format, "l") || skip(format, "z") || skip(format, "Z") || skip(format, "t")) {
        how->bits = 8 * sizeof(long);
        how->is_long = true;
    } else if (skip(format, "wf") || skip(format, "w")) { /* C23's %w64d */
        how->bits = read_count(format, arguments);
    }
}

/* Reads what stands between the % and its letter. The flags ' and I ask for a locale's digits. */
static struct conversion read_conversion(const char **format, va_list *arguments)
{
    struct conversion how = {.precision = -1, .bits = 32};
    for (; is_one_of(**format, "-+ 0#'I"); ++*format) {
        how.left |= **format == '-';
        how.zeros |= **format == '0';
        how.hex_prefix |= **format == '#';
        if (is_one_of(**format, "+ "))
            how.plus = **format;
    }
    how.width = read_count(format, arguments);
    if (how.width < 0) { /* from a * */
        how.left = true;
        how.width = -how.width;
    }
    if (skip(format, "."))
        how.precision = read_count(format, arguments);
    if (is_one_of(**format, "hljqLzZtw"))
        read_type(&how, format, arguments);
    return how;
}

/* C passes a char or a short as an int, so the value is cut back to the size of its type. */
static int64_t take_signed(const struct conversion *how, va_list *arguments)
{
    if (how->bits == 64)
        return va_arg(*arguments, int64_t);
    int value = va_arg(*arguments, int);
    if (how->bits == 8)
        return (int8_t)value;
    if (how->bits == 16)
        return (int16_t)value;
    return value;
}

static uint64_t take_unsigned(const struct conversion *how, va_list *arguments)
{
    if (how->bits == 64)
        return va_arg(*arguments, uint64_t);
    unsigned value = va_arg(*arguments, unsigned);
    if (how->bits == 8)
        return (uint8_t)value;
    if (how->bits == 16)
        return (uint16_t)value;
    return value;
}

static const char *digits_for(char letter)
{
    switch (letter) {
    case 'x':
        return lower_hex_digits;
    case 'X':
        return upper_hex_digits;
    case 'u':
        return decimal_digits;
    case 'o':
        return "01234567";
    default: /* %b and %B */
        return "01";
    }
}

static void convert(struct output *out, enum format_style style, struct conversion *how,
                    char letter, va_list *arguments)
{
    bool wide_text = how->is_long || letter == 'S' || letter == 'C'; /* of wchar_t */

    if (is_one_of(letter, "di")) {
        int64_t value = take_signed(how, arguments);
        put_integer(out, how, decimal_digits, value < 0,
                    value < 0 ? -(uint64_t)value : (uint64_t)value);
    } else if (is_one_of(letter, "sS")) {
        const char *text = va_arg(*arguments, const char *);
        put_text(out, how, style, wide_text ? CANNOT_SHOW : text ? text : "(null)");
    } else if (is_one_of(letter, "uxXobB")) {
        put_integer(out, how, digits_for(letter), false, take_unsigned(how, arguments));
    } else if (is_one_of(letter, "fFeEgGaA")) {
        put_float(out, how,
                  how->is_long_double ? va_arg(*arguments, long double)
                                      : va_arg(*arguments, double));
    } else if (is_one_of(letter, "cC")) {
        int code = va_arg(*arguments, int);
        put_text(out, how, style, wide_text && code > '~' ? CANNOT_SHOW : (char[]){(char)code, 0});
    } else if (letter == 'p') {
        how->hex_prefix = true;
        put_integer(out, how, lower_hex_digits, false, (uintptr_t)va_arg(*arguments, void *));
    } else if (letter == 'n') {
        (void)va_arg(*arguments, void *); /* a format never writes to memory */
    } else {
        put(out, letter);
    }
}

size_t format_list(char *buffer, size_t size, enum format_style style, const char *format,
                   va_list arguments)
{
    if (!size)
        return 0;
    struct output out = {buffer, size - 1, false};
    va_list rest;
    va_copy(rest, arguments);
    while (*format) {
        char c = *format++;
        if (c != '%') {
            put(&out, c);
            continue;
        }
        struct conversion how = read_conversion(&format, &rest);
        if (*format)
            convert(&out, style, &how, *format++, &rest);
    }
    va_end(rest);
    size_t length = out.next - buffer;
    if (out.cut)
        length = utf8_whole_part(buffer, length);
    buffer[length] = '\0';
    return length;
}

size_t text_format(char *buffer, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = format_list(buffer, size, FORMAT_PLAIN, format, arguments);
    va_end(arguments);
    return length;
}
