/* Uncompressed BMP pixels: palette indexes, or colours packed into bit fields. */
#include "kernel/sprite/bmp_internal.h"

#define CHANNEL_MAX  255u
#define WIDEST_FIELD 0xFFFFFFu /* times CHANNEL_MAX, this still fits in 32 bits */

/* One channel of a packed pixel is (pixel >> shift) & max. */
struct field {
    int shift;
    uint32_t max; /* 0 if the channel is absent */
};

static struct field field_of(uint32_t mask)
{
    struct field field = {0, mask};
    while (field.max != 0 && (field.max % 2 == 0 || field.max > WIDEST_FIELD)) {
        field.max >>= 1;
        field.shift++;
    }
    return field;
}

/* Scales a channel to the range 0 to 255. A plain shift would turn 5-bit white into only 248. */
static uint32_t field_value(struct field field, uint32_t packed)
{
    uint32_t value = packed >> field.shift & field.max;
    if (field.max == CHANNEL_MAX || field.max == 0)
        return value;
    return (value * CHANNEL_MAX + field.max / 2) / field.max;
}

static bool check_masks(struct bmp_image *image, const struct bmp_layout *layout)
{
    uint32_t taken = ~(UINT32_MAX >> (32 - layout->bits)); /* at first, the bits a pixel lacks */

    for (int channel = 0; channel < BMP_CHANNELS; channel++) {
        uint32_t mask = layout->masks[channel];
        uint32_t lowest_bit = mask & -mask;
        bool has_gap = (mask + lowest_bit) & mask; /* The carry clears the lowest run of ones. */
        if (has_gap || (mask & taken))
            return BMP_FAIL(image,
                            "the BMP is damaged: bit mask %08X has a gap, overlaps or is too wide",
                            (unsigned)mask);
        taken |= mask;
    }
    if (!(layout->masks[BMP_RED] | layout->masks[BMP_GREEN] | layout->masks[BMP_BLUE]))
        return BMP_FAIL(image, "the BMP is damaged: its colour bit masks are all zero");
    return true;
}

/* Decides whether the pixels' spare bits are really alpha. Many programs fill these bits with
 * zeros, even if the file has an alpha mask. Nobody wants a fully invisible picture, so that is not
 * alpha. Other programs fill the bits with ones. That is alpha only if the file declares an alpha
 * mask. */
static void decide_on_alpha(struct bmp_image *image, bool declared)
{
    int count = image->width * image->height;
    uint32_t in_any = 0, in_all = BMP_OPAQUE;

    for (int i = 0; i < count; i++) {
        in_any |= image->pixels[i] & BMP_OPAQUE;
        in_all &= image->pixels[i];
    }
    image->has_alpha = in_any != 0 && (declared || in_all != BMP_OPAQUE);
    for (int i = 0; i < count; i++) {
        if (!image->has_alpha)
            image->pixels[i] |= BMP_OPAQUE;
        else if ((image->pixels[i] & BMP_OPAQUE) == 0)
            image->pixels[i] = 0;
    }
}

static uint32_t unpack_color(const struct field fields[BMP_CHANNELS], uint32_t packed)
{
    uint32_t pixel = 0;
    for (int channel = BMP_ALPHA; channel >= BMP_BLUE; channel--)
        pixel = pixel << 8 | field_value(fields[channel], packed);
    return pixel;
}

static bool read_pixels(struct bmp_image *image, const struct bmp_layout *layout, size_t row_size)
{
    int pixel_size = layout->bits / 8;
    struct field fields[BMP_CHANNELS];

    for (int channel = 0; channel < BMP_CHANNELS; channel++)
        fields[channel] = field_of(layout->masks[channel]);
    for (int y = 0; y < image->height; y++) {
        const uint8_t *source = layout->data + y * row_size;
        uint32_t *row = bmp_row(image, layout, y);
        for (int x = 0; x < image->width; x++) {
            if (layout->bits > BMP_INDEXED_BITS)
                row[x] = unpack_color(fields, bmp_number(source + x * pixel_size, pixel_size));
            else if (!bmp_look_up(image, layout, bmp_packed_index(source, x, layout->bits),
                                  &row[x]))
                return false;
        }
    }
    decide_on_alpha(image, layout->masks_given);
    return true;
}

bool bmp_check_rows(const struct bmp_layout *layout)
{
    size_t row_size = bmp_padded_row_size(layout->width, layout->bits);
    size_t full_size = row_size * layout->height;
    size_t padding = row_size - ((size_t)layout->width * layout->bits + 7) / 8;
    /* Some programs do not pad the last row. Accept that if the file is as long as it declares. */
    size_t needed = layout->shorter_than_declared ? full_size : full_size - padding;

    if (layout->data_size < needed)
        return BMP_FAIL(layout, "the BMP is cut short: it has %zu of its %zu bytes of pixels",
                        layout->data_size, full_size);
    return true;
}

bool bmp_read_rows(struct bmp_image *image, const struct bmp_layout *layout)
{
    if (!bmp_check_rows(layout))
        return false;
    if (layout->bits > BMP_INDEXED_BITS && !check_masks(image, layout))
        return false;
    return read_pixels(image, layout, bmp_padded_row_size(layout->width, layout->bits));
}
