; The tables are loaded here, and a program gets the caller's flags with interrupts turned on.
global load_tables, drop
load_tables:
    push dword [esp + 4]
    push word 63
    lgdt [esp]
    add esp, 6
    mov ax, 0x28
    ltr ax
    ret

drop:
    mov ebp, esp
    times 3 push 0x23
    pop ds
    pop es
    push dword [ebp + 8]
    pushfd
    or byte [esp + 1], 2
    push 0x1B
    push dword [ebp + 4]
    iret
