/* Decodes a Windows or OS/2 bitmap file. A damaged file gives an error, never a crash. */
#ifndef KERNEL_SPRITE_BMP_H
#define KERNEL_SPRITE_BMP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <timer18/sprite.h>

/* tools/pictures/sprite_read.py builds this decoder for the host too, with other limits. */
#ifndef BMP_MAX_WIDTH
#define BMP_MAX_WIDTH  SPRITE_MAX_WIDTH
#define BMP_MAX_HEIGHT SPRITE_MAX_HEIGHT
#endif

#define BMP_MAX_COLORS   256
#define BMP_PROBLEM_SIZE 160

/* This takes 160 KiB, so do not put it on the stack. */
struct bmp_image {
    int width, height;
    bool has_alpha; /* the file itself says which pixels are see-through */
    /* 0xAARRGGBB, rows top down, `width` to a row. A fully transparent pixel is 0. */
    uint32_t pixels[BMP_MAX_WIDTH * BMP_MAX_HEIGHT];
    char problem[BMP_PROBLEM_SIZE];
};

/* On failure returns false; then `problem` names the cause and the other fields mean nothing. */
bool bmp_decode(struct bmp_image *image, const uint8_t *file, size_t size);

/* A picture that keeps its own palette. Its pixels stay in the file, one palette index a byte. */
struct bmp_indexed_image {
    int width, height;
    uint32_t colors[BMP_MAX_COLORS]; /* 0xAARRGGBB; an entry that the file lacks is 0 */
    const uint8_t *top_row;
    int row_step; /* bytes from a row to the row below it; negative in most files */
    char problem[BMP_PROBLEM_SIZE];
};

/* Like bmp_decode, but only for an uncompressed file with 8 bits per pixel. It does no work for
 * each pixel, so it suits a picture as large as the screen. */
bool bmp_decode_indexed(struct bmp_indexed_image *image, const uint8_t *file, size_t size);

#endif
