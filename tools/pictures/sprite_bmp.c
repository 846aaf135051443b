/* The kernel's BMP decoder as a filter on the host: `sprite_bmp SIZE <FILE`.
 * tools/pictures/sprite_decoder.py builds it, and gives the largest width and height that it reads.
 *
 * Writes a byte that says whether the picture has alpha, then its pixels as blue, green, red and
 * alpha. For a file that is refused, writes the reason instead and exits with 1. */
#include "kernel/sprite/bmp.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    size_t size = argc == 2 ? strtoull(argv[1], NULL, 10) : 0;
    uint8_t *file = malloc(size + 1);
    struct bmp_image *image = malloc(sizeof *image);
    bool decoded = false;

    if (!file || !image)
        fputs("not enough memory to convert it", stdout);
    else if (!(decoded = bmp_decode(image, file, fread(file, 1, size, stdin))))
        fputs(image->problem, stdout);
    if (decoded) {
        putchar(image->has_alpha);
        fwrite(image->pixels, sizeof image->pixels[0], (size_t)image->width * image->height,
               stdout);
    }
    free(image);
    free(file);
    return !decoded;
}
