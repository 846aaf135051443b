; Lab idt: code whose every register is known, to be interrupted.

extern probe_landed
global probe_run, probe_raise, probe_raised, probe_raised_vector, probe_resume_1, probe_resume_2
global probe_bad_selector:function
global probe_byte_division:function, probe_word_division:function

section .data
zero:       dd 0
no_segment: dw 0x1230               ; This selector is far past the end of the GDT.
code:       dd 0
esp_before: dd 0
esp_after:  dd 0
way_out:    dd 0

section .text
probe_run:                          ; void probe_run(void (*code)(void))
    mov eax, [esp + 4]
    mov [code], eax
    pushad
    mov [esp_before], esp
    mov dword [way_out], 0
    mov eax, 0x11111111
    mov ecx, 0x22222222
    mov edx, 0x33333333
    mov ebx, 0x44444444
    mov ebp, 0x55555555
    mov esi, 0x66666666
    mov edi, 0x77777777
    std
    stc
    jmp [code]

probe_raise:
    db 0xCD                         ; This is `int`; the probe fills in its vector.
probe_raised_vector:
    db 0
probe_raised:
    jmp landed

probe_bad_selector:                 ; The CPU pushes the selector as an error code.
    mov fs, [no_segment]
    jmp landed

probe_byte_division:
    div byte [zero]
    jmp landed
probe_word_division:
    div word [zero]
    jmp landed
probe_resume_1:
    mov dword [way_out], 1
    jmp landed
probe_resume_2:
    mov dword [way_out], 2

landed:                             ; Hands probe_landed a struct frame.
    mov [esp_after], esp
    mov esp, [esp_before]
    pushfd
    push cs
    push 0
    push dword [esp_after]
    push dword [way_out]
    pushad
    mov eax, [esp_before]
    sub [esp + 36], eax
    cld
    call probe_landed
    mov esp, [esp_before]
    popad
    ret
