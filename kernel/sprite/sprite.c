/* Loads sprites into a fixed pool, gives them palette entries, and draws them. */
#include "kernel/sprite/sprite.h"

#include "kernel/gfx/canvas.h"
#include "kernel/gfx/palette.h"
#include "kernel/lib/memory.h"
#include "kernel/sprite/bmp.h"
#include "kernel/sprite/quantize.h"

#include <timer18/report.h>

#define WHITE 0xFFFFFF

/* The colours of the pictures in a program's folder: how many there are, then each as 0xRRGGBB.
 * tools/pictures/sprite_folder.py writes this array. With no pictures, its address is NULL. */
extern const uint32_t timer18_picture_colors[] __attribute__((weak));

static uint8_t pool[4 * SPRITE_MAX_WIDTH * SPRITE_MAX_HEIGHT];
static size_t pool_used;
static int first_free_color = PALETTE_FIRST_SPRITE;

const char *sprite_load_keyed(struct sprite *sprite, const void *bmp, size_t size, uint32_t key_rgb)
{
    static struct bmp_image image;
    if (!bmp_decode(&image, bmp, size))
        return image.problem;
    size_t pixel_count = (size_t)image.width * image.height;
    if (pixel_count > sizeof pool - pool_used)
        return "no room is left: all sprites together may have 163,840 pixels";

    uint32_t colors[PALETTE_SIZE];
    memcpy(colors, palette_colors(), sizeof colors);
    int next_free = quantize(&image, key_rgb, colors, first_free_color, &pool[pool_used]);
    for (; first_free_color < next_free; first_free_color++)
        palette_set(first_free_color, colors[first_free_color]);
    *sprite = (struct sprite){image.width, image.height, &pool[pool_used]};
    pool_used += pixel_count;
    report("sprite width=%d height=%d", sprite->width, sprite->height);
    return NULL;
}

const char *sprite_load(struct sprite *sprite, const void *bmp, size_t size)
{
    return sprite_load_keyed(sprite, bmp, size, WHITE);
}

void sprite_unload_all(void)
{
    pool_used = 0;
    first_free_color = PALETTE_FIRST_SPRITE;
    for (uint32_t i = 1; timer18_picture_colors && i <= timer18_picture_colors[0]; i++)
        palette_set(first_free_color++, timer18_picture_colors[i]);
}

void sprite_draw(const struct sprite *sprite, int x, int y)
{
    struct area area = canvas_touch(x, y, sprite->width, sprite->height);
    for (int row = area.y.start; row < area.y.end; row++) {
        const uint8_t *from = &sprite->pixels[(row - y) * sprite->width + area.x.start - x];
        uint8_t *to = &canvas_pixels[row][area.x.start];
        for (int i = 0; i < area.x.end - area.x.start; i++)
            if (from[i] != SPRITE_CLEAR)
                to[i] = from[i];
    }
}
