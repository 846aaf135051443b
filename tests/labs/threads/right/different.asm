; The end of the common stub, on another stack.
global leave_by
leave_by:
    mov esp, [esp + 4]
    popad
    add esp, 8
    iretd
