/* The BMP decoder's promises to its caller. tests/host/test_bmp_files.py covers the formats. */
#include "kernel/sprite/bmp.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define LE16(n) ((n) % 256), ((n) / 256)
#define LE32(n) LE16(n), 0, 0

/* clang-format off */
#define HEADERS(file_size, data_offset, bits, compression, colors)                                 \
    'B', 'M', LE32(file_size), LE32(0), LE32(data_offset),                                         \
    LE32(40), /* width, height, planes: */ LE32(2), LE32(2), LE16(1), LE16(bits),                  \
    LE32(compression), LE32(0), LE32(0), LE32(0), LE32(colors), LE32(0)

static const uint8_t true_color[] = {
    HEADERS(70, 54, 24, 0, 0),
    0x01, 0x02, 0x03,  0x04, 0x05, 0x06,  0, 0, /* the bottom row, padded */
    0x07, 0x08, 0x09,  0x0A, 0x0B, 0x0C,  0, 0,
};

static const uint8_t one_run[] = {
    HEADERS(62, 58, 8, 1, 1),
    0x33, 0x22, 0x11, 0, /* the palette */
    1, 0,  0, 1,         /* one pixel of colour 0, then the end */
};

static const uint8_t indexed[] = {
    HEADERS(70, 62, 8, 0, 2),
    0x33, 0x22, 0x11, 0,  0x66, 0x55, 0x44, 0, /* the palette */
    1, 1,  0, 0,                               /* the bottom row, padded */
    0, 1,  0, 0,
};
/* clang-format on */

static struct bmp_image image;

/* Decodes from a block of exactly `size` bytes, so that ASan catches a read past its end. */
static bool decode(const uint8_t *file, size_t size)
{
    uint8_t *copy = memcpy(malloc(size), file, size);
    bool decoded = bmp_decode(&image, copy, size);
    free(copy);
    return decoded;
}

static void pixels_are_argb_and_top_down(void **state)
{
    (void)state;
    const uint32_t expected[] = {0xFF090807, 0xFF0C0B0A, 0xFF030201, 0xFF060504};

    assert_true(decode(true_color, sizeof true_color));
    assert_int_equal(image.width, 2);
    assert_int_equal(image.height, 2);
    assert_memory_equal(image.pixels, expected, sizeof expected);
}

static void nothing_of_an_earlier_file_remains(void **state)
{
    (void)state;
    const uint32_t expected[] = {0, 0, 0xFF112233, 0};

    assert_true(decode(true_color, sizeof true_color));
    assert_false(bmp_decode(&image, NULL, 0));
    assert_true(decode(one_run, sizeof one_run));
    assert_memory_equal(image.pixels, expected, sizeof expected);
    assert_true(image.has_alpha);
    assert_string_equal(image.problem, "");
    assert_true(decode(true_color, sizeof true_color));
    assert_false(image.has_alpha);
}

static void check_every_cut(const uint8_t *file, size_t size)
{
    for (size_t length = strlen("BM"); length < size; length++) {
        assert_false(decode(file, length));
        assert_non_null(strstr(image.problem, "cut short"));
    }
}

static void a_file_cut_anywhere_is_cut_short(void **state)
{
    (void)state;
    check_every_cut(true_color, sizeof true_color);
    check_every_cut(one_run, sizeof one_run);
}

static void check_every_changed_byte(const uint8_t *file, size_t size)
{
    uint8_t changed[size];

    for (size_t offset = 0; offset < size; offset++) {
        memcpy(changed, file, size);
        for (int value = 0; value <= UINT8_MAX; value++) {
            changed[offset] = (uint8_t)value;
            if (decode(changed, size)) {
                assert_in_range(image.width, 1, SPRITE_MAX_WIDTH);
                assert_in_range(image.height, 1, SPRITE_MAX_HEIGHT);
            } else {
                assert_in_range(strlen(image.problem), 1, 110);
            }
        }
    }
}

static void any_changed_byte_gives_a_picture_or_a_reason(void **state)
{
    (void)state;
    check_every_changed_byte(true_color, sizeof true_color);
    check_every_changed_byte(one_run, sizeof one_run);
}

static void an_indexed_picture_keeps_its_palette_and_its_indexes(void **state)
{
    (void)state;
    struct bmp_indexed_image picture;

    assert_true(bmp_decode_indexed(&picture, indexed, sizeof indexed));
    assert_true(picture.width == 2 && picture.height == 2);
    assert_int_equal(picture.colors[1], 0xFF445566);
    assert_int_equal(picture.colors[2], 0);
    assert_memory_equal(picture.top_row, "\0\1", 2);
    assert_memory_equal(picture.top_row + picture.row_step, "\1\1", 2);

    uint8_t top_down[sizeof indexed];
    const size_t at_height = 22;
    memcpy(top_down, indexed, sizeof indexed);
    memcpy(&top_down[at_height], "\xFE\xFF\xFF\xFF", 4); /* -2 */
    assert_true(bmp_decode_indexed(&picture, top_down, sizeof top_down));
    assert_memory_equal(picture.top_row, "\1\1", 2);
    assert_memory_equal(picture.top_row + picture.row_step, "\0\1", 2);
}

static void an_indexed_picture_must_be_whole_and_have_a_byte_for_each_pixel(void **state)
{
    (void)state;
    struct bmp_indexed_image picture;

    for (size_t size = 0; size < sizeof indexed; size++)
        assert_false(bmp_decode_indexed(&picture, indexed, size));
    assert_false(bmp_decode_indexed(&picture, true_color, sizeof true_color));
    assert_non_null(strstr(picture.problem, "8 bits"));
    assert_false(bmp_decode_indexed(&picture, one_run, sizeof one_run));
    assert_non_null(strstr(picture.problem, "uncompressed"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pixels_are_argb_and_top_down),
        cmocka_unit_test(an_indexed_picture_keeps_its_palette_and_its_indexes),
        cmocka_unit_test(an_indexed_picture_must_be_whole_and_have_a_byte_for_each_pixel),
        cmocka_unit_test(nothing_of_an_earlier_file_remains),
        cmocka_unit_test(a_file_cut_anywhere_is_cut_short),
        cmocka_unit_test(any_changed_byte_gives_a_picture_or_a_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
