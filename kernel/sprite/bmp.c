/* Checks that a file is a BMP, and calls the reader for its kind of pixel data. */
#include "kernel/sprite/bmp.h"

#include "kernel/lib/memory.h"
#include "kernel/lib/numbers.h"
#include "kernel/sprite/bmp_internal.h"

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

static bool check_signature(struct bmp_image *image, const uint8_t *file, size_t size)
{
    if (size == 0)
        return BMP_FAIL(image, "the file is empty");
    if (starts_with(file, size, "BM"))
        return true;
    for (size_t i = 0; i < COUNT_OF(other_formats); i++) {
        if (starts_with(file, size, other_formats[i].signature))
            return BMP_FAIL(image, "the file is a %s, not a BMP; make run SPRITE=file converts it",
                            other_formats[i].name);
    }
    return BMP_FAIL(image, "the file is not a BMP: it does not start with the letters BM");
}

bool bmp_decode(struct bmp_image *image, const uint8_t *file, size_t size)
{
    struct bmp_layout layout = {0};

    image->problem[0] = '\0';
    if (!check_signature(image, file, size) || !bmp_read_headers(image, &layout, file, size))
        return false;
    if (layout.run_length_encoded)
        return bmp_read_runs(image, &layout);
    return bmp_read_rows(image, &layout);
}
