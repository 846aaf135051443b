/* What the parts of the BMP decoder share. Everyone else includes bmp.h.
 *
 * A file is: file header, info header, bit masks (sometimes), palette (sometimes), pixel data.
 * Numbers are little-endian and need not be aligned. */
#ifndef KERNEL_SPRITE_BMP_INTERNAL_H
#define KERNEL_SPRITE_BMP_INTERNAL_H

#include "kernel/sprite/bmp.h"

#include <timer18/text.h>

#define BMP_OPAQUE       0xFF000000u
#define BMP_INDEXED_BITS 8 /* up to this many bits, a pixel is an index into the palette */

/* In order of significance within 0xAARRGGBB. */
enum { BMP_BLUE, BMP_GREEN, BMP_RED, BMP_ALPHA, BMP_CHANNELS };

/* What the headers say, after checking, in one form for all versions of the format. */
struct bmp_layout {
    /* The caller of bmp_read_headers sets these three fields. */
    char *problem; /* room for an error message of BMP_PROBLEM_SIZE bytes */
    int max_width, max_height;

    int width, height;
    int bits; /* per pixel */
    bool top_down;
    bool run_length_encoded;
    bool masks_given; /* by the file; otherwise they are the usual ones for `bits` */
    uint32_t masks[BMP_CHANNELS];
    uint32_t color_count;
    uint32_t colors[BMP_MAX_COLORS];
    const uint8_t *data; /* from the first pixel to the end of the file */
    size_t data_size;
    bool shorter_than_declared; /* the file header promises more bytes than there are */
};

/* Formats the error message like printf, and has the value false. Use it as
 * `return BMP_FAIL(image, "...")`. A layout can stand in place of the image. */
#define BMP_FAIL(image, ...) (text_format((image)->problem, BMP_PROBLEM_SIZE, __VA_ARGS__), false)

/* Fills in the rest of the layout. */
bool bmp_read_headers(struct bmp_layout *layout, const uint8_t *file, size_t size);

/* Checks that the file is long enough for all of its uncompressed rows. */
bool bmp_check_rows(const struct bmp_layout *layout);

/* Each fills in the image's pixels and has_alpha, from one kind of pixel data. */
bool bmp_read_rows(struct bmp_image *image, const struct bmp_layout *layout);
bool bmp_read_runs(struct bmp_image *image, const struct bmp_layout *layout);

static inline uint32_t bmp_number(const uint8_t *bytes, int byte_count)
{
    uint32_t number = 0;
    while (byte_count-- > 0)
        number = number << 8 | bytes[byte_count];
    return number;
}

/* Bytes in an uncompressed row, which is padded to whole 32-bit words. */
static inline int bmp_padded_row_size(int width, int bits)
{
    return (int)(((unsigned)width * bits + 31) / 32 * 4);
}

/* Returns the place in the image for the file's `n`th row. Most files start with the bottom row. */
static inline uint32_t *bmp_row(struct bmp_image *image, const struct bmp_layout *layout, int n)
{
    return &image->pixels[(layout->top_down ? n : image->height - 1 - n) * image->width];
}

/* The `n`th of the palette indexes packed into `bytes`, leftmost in the high bits. */
static inline uint32_t bmp_packed_index(const uint8_t *bytes, unsigned n, unsigned bits)
{
    unsigned first_bit = n * bits;
    return bytes[first_bit / 8] >> (8 - bits - first_bit % 8) & ((1u << bits) - 1);
}

static inline bool bmp_look_up(struct bmp_image *image, const struct bmp_layout *layout,
                               uint32_t index, uint32_t *pixel)
{
    if (index >= layout->color_count)
        return BMP_FAIL(image, "the BMP is damaged: a pixel has colour %u, but the palette has %u",
                        (unsigned)index, (unsigned)layout->color_count);
    *pixel = layout->colors[index];
    return true;
}

#endif
