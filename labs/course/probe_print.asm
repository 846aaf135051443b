; An answer's calls of print come here. Printing takes so long that it would change the verdict. So
; a boot that is judged prints nothing, and only tells the checker that the answer tried. The
; checker then boots once more, to fetch the text. tools/lab/machine.py has the same numbers.

SETUP_FLAGS         equ 0x7FFFFC
ANSWER_MAY_PRINT    equ 1 << 31
PORT_TRIED_TO_PRINT equ 0xE9        ; No chip has this port.

extern print
global answer_print:function

section .bss
has_tried: resb 1

section .text
answer_print:
    test dword [SETUP_FLAGS], ANSWER_MAY_PRINT
    jnz print                       ; It finds the caller's arguments on the stack.
    cmp byte [has_tried], 0
    jne .done
    mov byte [has_tried], 1
    out PORT_TRIED_TO_PRINT, al
.done:
    ret
