; The demo's two pictures are ordinary BMP files. The kernel's BMP decoder reads both.

section .rodata
global builtin_sprite_bmp, builtin_sprite_size, backdrop_bmp, backdrop_size

backdrop_bmp:
    incbin "demo/art/backdrop.bmp"
.end:

builtin_sprite_bmp:
    incbin "demo/art/sprite.bmp"
.end:

align 4, db 0
backdrop_size:
    dd backdrop_bmp.end - backdrop_bmp
builtin_sprite_size:
    dd builtin_sprite_bmp.end - builtin_sprite_bmp

section .note.GNU-stack noalloc noexec nowrite progbits
