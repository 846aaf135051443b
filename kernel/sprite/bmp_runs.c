/* Run-length encoded BMP pixels (RLE4 and RLE8). The data is a list of two-byte commands:
 *
 *   n, b    n pixels from byte b, over and over (in RLE4, its two halves in turn)
 *   0, 0    go to the start of the next row
 *   0, 1    end of the picture
 *   0, 2    skip right and onward by the columns and rows in the next two bytes
 *   0, n    n pixels follow as they are, padded to an even number of bytes
 *
 * Pixels that no command paints are transparent. */
#include "kernel/lib/memory.h"
#include "kernel/sprite/bmp_internal.h"

#define COMMAND_SIZE 2
#define SKIP_SIZE    2

enum { ESCAPE_END_OF_ROW, ESCAPE_END_OF_PICTURE, ESCAPE_SKIP };

struct decoder {
    struct bmp_image *image;
    const struct bmp_layout *layout;
    size_t bytes_read;
    int x, y;    /* y counts rows in the file's order */
    int x_limit; /* past the width: ImageMagick encodes each row's padding too */
    int painted; /* pixels so far; the position only advances, so none is counted twice */
    bool finished;
};

/* Returns the next `count` bytes. If the file ends first, sets the error and returns NULL. */
static const uint8_t *take(struct decoder *decoder, size_t count)
{
    if (decoder->layout->data_size - decoder->bytes_read < count) {
        (void)BMP_FAIL(decoder->image,
                       "the BMP is cut short: its RLE data ends after %d of %d rows", decoder->y,
                       decoder->image->height);
        return NULL;
    }
    decoder->bytes_read += count;
    return decoder->layout->data + decoder->bytes_read - count;
}

static bool fail_outside(struct decoder *decoder)
{
    return BMP_FAIL(decoder->image, "the BMP is damaged: its RLE data runs outside the picture");
}

/* With `repeat`, all the indexes come from the first byte. */
static bool paint(struct decoder *decoder, const uint8_t *bytes, int count, bool repeat)
{
    struct bmp_image *image = decoder->image;
    int bits = decoder->layout->bits;
    int per_byte = 8 / bits;

    if (decoder->y >= image->height || decoder->x + count > decoder->x_limit)
        return fail_outside(decoder);
    uint32_t *row = bmp_row(image, decoder->layout, decoder->y);
    for (int i = 0; i < count && decoder->x + i < image->width; i++) {
        uint32_t index = bmp_packed_index(bytes, repeat ? i % per_byte : i, bits);
        if (!bmp_look_up(image, decoder->layout, index, &row[decoder->x + i]))
            return false;
        decoder->painted++;
    }
    decoder->x += count;
    return true;
}

static bool paint_literal(struct decoder *decoder, int count)
{
    int words = (count * decoder->layout->bits + 15) / 16;
    const uint8_t *bytes = take(decoder, 2 * words);
    return bytes && paint(decoder, bytes, count, false);
}

static bool skip(struct decoder *decoder)
{
    const uint8_t *distance = take(decoder, SKIP_SIZE);
    if (!distance)
        return false;
    decoder->x += distance[0];
    decoder->y += distance[1];
    if (decoder->x > decoder->x_limit || decoder->y > decoder->image->height)
        return fail_outside(decoder);
    return true;
}

static bool run_command(struct decoder *decoder)
{
    const uint8_t *command = take(decoder, COMMAND_SIZE);

    if (!command)
        return false;
    if (command[0] > 0)
        return paint(decoder, &command[1], command[0], true);
    switch (command[1]) {
    case ESCAPE_END_OF_ROW:
        decoder->x = 0;
        if (decoder->y < decoder->image->height)
            decoder->y++;
        return true;
    case ESCAPE_END_OF_PICTURE:
        decoder->finished = true;
        return true;
    case ESCAPE_SKIP:
        return skip(decoder);
    default:
        return paint_literal(decoder, command[1]);
    }
}

bool bmp_read_runs(struct bmp_image *image, const struct bmp_layout *layout)
{
    int pixel_count = image->width * image->height;
    struct decoder decoder = {
        .image = image,
        .layout = layout,
        .x_limit = bmp_padded_row_size(image->width, layout->bits) * 8 / layout->bits,
    };

    memset(image->pixels, 0, pixel_count * sizeof image->pixels[0]);
    while (!decoder.finished) {
        if (!run_command(&decoder))
            return false;
        /* Some programs omit the end mark. Accept that if the file is as long as it declares. */
        bool all_rows_ended = decoder.y == image->height && decoder.bytes_read == layout->data_size;
        if ((decoder.painted == pixel_count || all_rows_ended) && !layout->shorter_than_declared)
            decoder.finished = true;
    }
    image->has_alpha = decoder.painted < pixel_count;
    return true;
}
