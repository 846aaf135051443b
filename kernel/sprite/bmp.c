/* Checks that a file is a BMP, and calls the reader for its kind of pixel data. */
#include "kernel/sprite/bmp.h"

#include "kernel/lib/memory.h"
#include "kernel/lib/numbers.h"
#include "kernel/sprite/bmp_internal.h"

/* In pixels. With sides up to this long, the size of an indexed picture in bytes fits in an int. */
#define LONGEST_INDEXED_SIDE 32767

/* People often try these formats, sometimes renamed to .bmp. The message then names the format. */
static const struct {
    const char *name, *signature;
} other_formats[] = {
    {"PNG", "\x89PNG"},
    {"GIF", "GIF8"},
    {"JPEG", "\xFF\xD8\xFF"},
};

static bool starts_with(const uint8_t *file, size_t size, const char *signature)
{
    size_t length = strlen(signature);
    return size >= length && memcmp(file, signature, length) == 0;
}

static bool check_signature(struct bmp_layout *layout, const uint8_t *file, size_t size)
{
    if (size == 0)
        return BMP_FAIL(layout, "the file is empty");
    if (starts_with(file, size, "BM"))
        return true;
    for (size_t i = 0; i < COUNT_OF(other_formats); i++) {
        if (starts_with(file, size, other_formats[i].signature))
            return BMP_FAIL(layout, "the file is a %s, not a BMP; make run SPRITE=file converts it",
                            other_formats[i].name);
    }
    return BMP_FAIL(layout, "the file is not a BMP: it does not start with the letters BM");
}

static bool read_layout(struct bmp_layout *layout, const uint8_t *file, size_t size)
{
    layout->problem[0] = '\0';
    return check_signature(layout, file, size) && bmp_read_headers(layout, file, size);
}

bool bmp_decode(struct bmp_image *image, const uint8_t *file, size_t size)
{
    struct bmp_layout layout = {
        .problem = image->problem,
        .max_width = BMP_MAX_WIDTH,
        .max_height = BMP_MAX_HEIGHT,
    };
    if (!read_layout(&layout, file, size))
        return false;

    image->width = layout.width;
    image->height = layout.height;
    if (layout.run_length_encoded)
        return bmp_read_runs(image, &layout);
    return bmp_read_rows(image, &layout);
}

bool bmp_decode_indexed(struct bmp_indexed_image *image, const uint8_t *file, size_t size)
{
    struct bmp_layout layout = {
        .problem = image->problem,
        .max_width = LONGEST_INDEXED_SIDE,
        .max_height = LONGEST_INDEXED_SIDE,
    };
    if (!read_layout(&layout, file, size))
        return false;
    if (layout.bits != BMP_INDEXED_BITS || layout.run_length_encoded)
        return BMP_FAIL(image, "this BMP must be uncompressed, with 8 bits per pixel");
    if (!bmp_check_rows(&layout))
        return false;

    image->width = layout.width;
    image->height = layout.height;
    memcpy(image->colors, layout.colors, sizeof image->colors);
    int row_size = bmp_padded_row_size(layout.width, layout.bits);
    if (layout.top_down) {
        image->top_row = layout.data;
        image->row_step = row_size;
    } else {
        image->top_row = &layout.data[(layout.height - 1) * row_size];
        image->row_step = -row_size;
    }
    return true;
}
