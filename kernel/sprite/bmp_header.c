/* Reads and checks everything that comes before a BMP's pixels. */
#include "kernel/sprite/bmp_internal.h"

#define FILE_HEADER_SIZE 14

/* Offsets of the fields from the start of the file. */
enum {
    AT_FILE_SIZE = 2,
    AT_DATA_OFFSET = 10,
    AT_INFO_SIZE = 14,
    AT_WIDTH = 18,
    AT_HEIGHT = 22,
    AT_PLANES = 26,
    AT_BITS = 28,
    AT_COMPRESSION = 30,
    AT_COLORS_USED = 46,
    AT_RED_MASK = 54, /* The masks are here whether they follow the header or are part of it. */
    AT_GREEN_MASK = 58,
    AT_BLUE_MASK = 62,
    AT_ALPHA_MASK = 66,
    /* The core header has a 16-bit width and height, so the rest of it comes earlier. */
    AT_CORE_HEIGHT = 20,
    AT_CORE_PLANES = 22,
    AT_CORE_BITS = 24,
};

/* The size of the info header is its version. */
enum {
    INFO_CORE = 12,    /* Windows 2 and OS/2 1 */
    INFO_OS2_MIN = 16, /* OS/2 2: begins like V1, and may stop after any field */
    INFO_OS2_MAX = 64,
    INFO_V1 = 40,  /* Paint */
    INFO_V2 = 52,  /* adds the colour masks */
    INFO_V3 = 56,  /* adds the alpha mask; Photoshop */
    INFO_V4 = 108, /* V4 and V5 add colour spaces, which we ignore; GIMP, ImageMagick */
    INFO_V5 = 124,
};

enum {
    COMPRESSION_NONE,
    COMPRESSION_RLE8,
    COMPRESSION_RLE4,
    COMPRESSION_BIT_FIELDS, /* on OS/2, with 1 bit a pixel: Huffman */
    COMPRESSION_JPEG,       /* on OS/2, with 24 bits a pixel: RLE24 */
    COMPRESSION_PNG,
    COMPRESSION_ALPHA_BIT_FIELDS,
};

/* The fields as they are in the file. A field that the file's version does not have is 0. */
struct header {
    uint32_t info_size, data_offset;
    int32_t width, height;
    uint32_t planes, bits, compression, colors_used;
    uint32_t end; /* offset of the first byte after the headers and masks */
};

static bool is_known_version(uint32_t info_size)
{
    return info_size == INFO_CORE || info_size == INFO_V4 || info_size == INFO_V5 ||
           (info_size >= INFO_OS2_MIN && info_size <= INFO_OS2_MAX && info_size % 2 == 0);
}

static bool fail_cut_short(struct bmp_layout *layout, size_t size)
{
    return BMP_FAIL(layout,
                    "the BMP is cut short: it ends after %zu bytes, before its pixels start", size);
}

static uint32_t optional_field(const struct header *header, const uint8_t *file, uint32_t offset)
{
    return offset + 4 <= header->end ? bmp_number(file + offset, 4) : 0;
}

static bool read_fields(struct bmp_layout *layout, struct header *header, const uint8_t *file,
                        size_t size)
{
    if (size < FILE_HEADER_SIZE + INFO_CORE)
        return fail_cut_short(layout, size);
    header->data_offset = bmp_number(file + AT_DATA_OFFSET, 4);
    header->info_size = bmp_number(file + AT_INFO_SIZE, 4);
    if (!is_known_version(header->info_size))
        return BMP_FAIL(layout, "the BMP is damaged: no version has a header of %u bytes",
                        (unsigned)header->info_size);
    header->end = FILE_HEADER_SIZE + header->info_size;
    if (size < header->end)
        return fail_cut_short(layout, size);

    bool core = header->info_size == INFO_CORE;
    header->width = (int32_t)bmp_number(file + AT_WIDTH, core ? 2 : 4);
    header->height = (int32_t)bmp_number(file + (core ? AT_CORE_HEIGHT : AT_HEIGHT), core ? 2 : 4);
    header->planes = bmp_number(file + (core ? AT_CORE_PLANES : AT_PLANES), 2);
    header->bits = bmp_number(file + (core ? AT_CORE_BITS : AT_BITS), 2);
    header->compression = optional_field(header, file, AT_COMPRESSION);
    header->colors_used = optional_field(header, file, AT_COLORS_USED);
    return true;
}

static bool read_size(struct bmp_layout *layout, const struct header *header)
{
    if (header->width <= 0 || header->height == 0)
        return BMP_FAIL(layout, "the BMP is damaged: its size is given as %dx%d",
                        (int)header->width, (int)header->height);
    layout->top_down = header->height < 0;
    /* Negated as unsigned, because the most negative int has no opposite. */
    uint32_t height = layout->top_down ? -(uint32_t)header->height : (uint32_t)header->height;
    if (header->width > layout->max_width || height > (uint32_t)layout->max_height)
        return BMP_FAIL(layout,
                        "the picture is too large: %dx%u, the limit is %dx%d; "
                        "make run SPRITE=file scales it down",
                        (int)header->width, (unsigned)height, layout->max_width,
                        layout->max_height);
    layout->width = header->width;
    layout->height = (int)height;
    return true;
}

/* The name of a compression that exists but that we do not read; otherwise NULL. */
static const char *unsupported_compression(const struct header *header)
{
    if (header->compression == COMPRESSION_BIT_FIELDS && header->bits == 1)
        return "OS/2 Huffman";
    if (header->compression == COMPRESSION_JPEG)
        return header->bits == 24 ? "OS/2 RLE24" : "JPEG";
    return header->compression == COMPRESSION_PNG ? "PNG" : NULL;
}

static bool read_encoding(struct bmp_layout *layout, const struct header *header)
{
    unsigned bits = header->bits, compression = header->compression;
    const char *name = unsupported_compression(header);

    if (name)
        return BMP_FAIL(layout, "%s compression in a BMP is not supported; save it uncompressed",
                        name);
    if (compression > COMPRESSION_ALPHA_BIT_FIELDS)
        return BMP_FAIL(layout, "BMP compression type %u is not supported; save it uncompressed",
                        compression);
    if (bits != 1 && bits != 2 && bits != 4 && bits != 8 && bits != 16 && bits != 24 && bits != 32)
        return BMP_FAIL(layout,
                        "%u bits per pixel are not supported, only 1, 2, 4, 8, 16, 24 or 32", bits);
    if (header->planes != 1)
        return BMP_FAIL(layout, "the BMP is damaged: it has %u planes instead of 1",
                        (unsigned)header->planes);

    layout->bits = (int)bits;
    layout->run_length_encoded = compression == COMPRESSION_RLE8 || compression == COMPRESSION_RLE4;
    layout->masks_given =
        compression == COMPRESSION_BIT_FIELDS || compression == COMPRESSION_ALPHA_BIT_FIELDS;
    if ((compression == COMPRESSION_RLE8 && bits != 8) ||
        (compression == COMPRESSION_RLE4 && bits != 4) ||
        (layout->masks_given && bits <= BMP_INDEXED_BITS))
        return BMP_FAIL(layout, "the BMP is damaged: compression type %u with %u bits per pixel",
                        compression, bits);
    return true;
}

/* Moves header->end past any masks that follow the header. */
static bool locate_data(struct bmp_layout *layout, struct header *header, const uint8_t *file,
                        size_t size)
{
    bool alpha_follows = header->compression == COMPRESSION_ALPHA_BIT_FIELDS;
    uint32_t masks_end = FILE_HEADER_SIZE + (alpha_follows ? INFO_V3 : INFO_V2);

    if (layout->masks_given && header->end < masks_end)
        header->end = masks_end;
    if (header->data_offset < header->end)
        return BMP_FAIL(layout,
                        "the BMP is damaged: its pixels start at byte %u, inside its header",
                        (unsigned)header->data_offset);
    if (header->data_offset > size)
        return fail_cut_short(layout, size);
    layout->data = file + header->data_offset;
    layout->data_size = size - header->data_offset;
    layout->shorter_than_declared = size < bmp_number(file + AT_FILE_SIZE, 4);
    return true;
}

static void read_masks(struct bmp_layout *layout, const struct header *header, const uint8_t *file)
{
    static const uint8_t offsets[] = {AT_BLUE_MASK, AT_GREEN_MASK, AT_RED_MASK, AT_ALPHA_MASK};
    static const uint32_t usual_16[] = {0x001F, 0x03E0, 0x7C00, 0};
    /* The fourth byte is officially unused, but Photoshop and others keep alpha in it. */
    static const uint32_t usual_24_32[] = {0x000000FF, 0x0000FF00, 0x00FF0000, 0xFF000000};

    for (int channel = 0; channel < BMP_CHANNELS; channel++) {
        if (layout->masks_given)
            layout->masks[channel] = optional_field(header, file, offsets[channel]);
        else
            layout->masks[channel] = layout->bits == 16 ? usual_16[channel] : usual_24_32[channel];
    }
    /* An alpha mask that lies outside the pixel means no alpha. */
    layout->masks[BMP_ALPHA] &= UINT32_MAX >> (32 - layout->bits);
}

static bool read_palette(struct bmp_layout *layout, const struct header *header,
                         const uint8_t *file)
{
    uint32_t entry_size = header->info_size == INFO_CORE ? 3 : 4; /* blue, green, red, (unused) */
    uint32_t room = (header->data_offset - header->end) / entry_size;
    uint32_t reachable = 1u << layout->bits;
    /* If the file gives no count, the palette fills the space between the header and the pixels. */
    uint32_t count = header->colors_used ? header->colors_used : room;

    if (room == 0)
        return BMP_FAIL(layout, "the BMP is damaged: it has no palette");
    if (count > room)
        return BMP_FAIL(layout,
                        "the BMP is damaged: its palette of %u colours has room for only %u",
                        (unsigned)count, (unsigned)room);
    layout->color_count = count < reachable ? count : reachable;
    for (uint32_t i = 0; i < layout->color_count; i++)
        layout->colors[i] = BMP_OPAQUE | bmp_number(file + header->end + i * entry_size, 3);
    return true;
}

bool bmp_read_headers(struct bmp_layout *layout, const uint8_t *file, size_t size)
{
    struct header header;

    if (!read_fields(layout, &header, file, size) || !read_size(layout, &header) ||
        !read_encoding(layout, &header) || !locate_data(layout, &header, file, size))
        return false;
    if (layout->bits <= BMP_INDEXED_BITS)
        return read_palette(layout, &header, file);
    read_masks(layout, &header, file);
    return true;
}
