/* Loads the picture that the user gave at boot, with SPRITE= or -initrd. The loader leaves that
 * file in memory as a Multiboot module. */
#include "drivers/x86.h"
#include "kernel/run/errors.h"
#include "kernel/run/settings.h"
#include "kernel/sprite/sprite.h"

#include <timer18/text.h>

#define MESSAGE_SIZE 200

bool sprite_load_boot(struct sprite *sprite)
{
    if (!boot.has_module)
        return false;
    const uint8_t *file = physical_memory(boot.module_address, boot.module_size);
    const char *problem =
        sprite_load_keyed(sprite, file, file ? boot.module_size : 0, options.transparent);
    if (problem) {
        char message[MESSAGE_SIZE];
        text_format(message, sizeof message, "sprite: %s", problem);
        error_add(message);
    }
    return !problem;
}
