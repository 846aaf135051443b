; The registers one by one, and the handler in assembly too.
extern interrupt_dispatch, way_out
global common_stub, on_division
common_stub:
    cld
    push eax
    push ecx
    push edx
    push ebx
    push 0
    push ebp
    push esi
    push edi
    mov ebx, esp
    and esp, -16
    sub esp, 16
    mov [esp], ebx
    call interrupt_dispatch
    mov esp, ebx
    popa
    lea esp, [esp + 8]
    iret

on_division:
    mov edx, [esp + 4]
    mov eax, [way_out]
    xchg eax, [edx + 40]
    mov [edx + 28], eax
    ret
