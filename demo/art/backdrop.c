/* The pixels of backdrop.bmp are already the palette indexes 32 to 63, so its rows go straight to
 * the canvas. Finding an index for each of 64,000 colours would delay the first frame. If you edit
 * the picture, keep to those indexes, and save it uncompressed with 8 bits per pixel. */
#include "demo/art/backdrop.h"

#include "kernel/run/errors.h"
#include "kernel/sprite/bmp.h"

#include <timer18/canvas.h>
#include <timer18/palette.h>
#include <timer18/text.h>

extern const uint8_t backdrop_bmp[]; /* in art.asm */
extern const uint32_t backdrop_size;

void backdrop_draw(void)
{
    struct bmp_indexed_image image;
    if (!bmp_decode_indexed(&image, backdrop_bmp, backdrop_size)) {
        char message[sizeof "backdrop: " + BMP_PROBLEM_SIZE];
        text_format(message, sizeof message, "backdrop: %s", image.problem);
        error_add(message);
        return;
    }
    for (int i = PALETTE_FIRST_OWN; i < PALETTE_FIRST_SPRITE; i++)
        palette_set(i, image.colors[i]);
    for (int y = 0; y < image.height; y++)
        canvas_write(0, y, image.width, 1, &image.top_row[y * image.row_step]);
}
