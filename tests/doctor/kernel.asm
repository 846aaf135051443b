; A kernel with a timer at 100 Hz. Each -D switch gives it another style, or one mistake.
; test_doctor.py lists the switches.
%ifdef HIGH
  %define OFFSET 0xC0000000
%else
  %define OFFSET 0
%endif
%ifdef LONG
  %define GATE_BYTES 16
  %define AX_ rax
  %define CX_ rcx
  %define IRET_ iretq
%else
  %define GATE_BYTES 8
  %define AX_ eax
  %define CX_ ecx
  %define IRET_ iretd
%endif
%ifndef BASE
  %define BASE 0x20
%endif
%ifndef VECTOR
  %define VECTOR BASE
%endif
%ifndef SELECTOR
  %define SELECTOR 8
%endif
%ifndef ATTRIBUTES
  %define ATTRIBUTES 0x8E
%endif
%ifndef GATES
  %define GATES 256
%endif
%ifndef HANDLER
  %define HANDLER handler
%endif
%ifndef RETURN
  %define RETURN IRET_
%endif
%ifndef ICW4
  %define ICW4 1
%endif
%ifndef MASKS
  %define MASKS 0xFFFE
%endif
%ifndef MODE
  %define MODE 2
%endif
%ifndef DIVISOR
  %define DIVISOR 11932
%endif
%ifndef COUNT
  %define COUNT 625000
%endif
%ifndef PIN
  %define PIN 2
%endif
LAPIC_AT equ 0xFEE00000
IOAPIC_AT equ 0xFEC00000
HPET_AT equ 0xFED00000
TABLES equ 0x200000

%macro outb 2
    mov al, %2
    out %1, al
%endmacro
%macro poke 2
    mov eax, %1
    mov dword [AX_], %2
%endmacro
%macro spin 1
    mov ecx, %1
%%again:
    dec ecx
    jnz %%again
%endmacro
%macro set_timer 0
  %ifdef LAPIC
    poke LAPIC_AT + 0x380, COUNT
  %else
    outb 0x43, 0x30 | MODE << 1
    outb 0x40, DIVISOR & 0xFF
    %ifndef ONE_BYTE
    outb 0x40, DIVISOR >> 8
    %endif
  %endif
%endmacro

bits 32
section .text
global start
%ifdef MULTIBOOT2
    dd 0xE85250D6, 0, 24, -(0xE85250D6 + 24) & 0xFFFFFFFF, 0, 8
%else
    dd 0x1BADB002, 0, -0x1BADB002
%endif
start:
%ifdef HIGH                         ; 4 MiB pages: the kernel at 0 and at OFFSET
    mov dword [TABLES], 0x83
    mov dword [TABLES + (OFFSET >> 20)], 0x83
    mov eax, 0x10
%elifdef LONG                       ; 2 MiB pages for the first 4 GiB
    mov dword [TABLES], TABLES + 0x1003
  %assign page 0
  %rep 4
    mov dword [TABLES + 0x1000 + 8 * page], TABLES + 0x2003 + 0x1000 * page
    %assign page page + 1
  %endrep
    mov eax, 0x83
    mov edi, TABLES + 0x2000
.map:
    mov [edi], eax
    add edi, 8
    add eax, 0x200000
    jnc .map
    mov ecx, 0xC0000080
    rdmsr
    or eax, 0x100
    wrmsr
    mov eax, 0x20
%endif
%if OFFSET || GATE_BYTES == 16
    mov cr4, eax
    mov eax, TABLES
    mov cr3, eax
    mov eax, cr0
    or eax, 0x80000000
    mov cr0, eax
%endif
    lgdt [gdt_pointer]
    jmp 8:main

%ifdef LONG
bits 64
%endif
main:
    mov eax, 16
    mov ds, eax
    mov es, eax
    mov ss, eax
    mov esp, stack_top
%ifdef HIGH
    mov dword [TABLES + OFFSET], 0
    mov eax, cr3
    mov cr3, eax
%endif
    mov eax, HANDLER
    mov [idt + VECTOR * GATE_BYTES], ax
    mov dword [idt + VECTOR * GATE_BYTES + 2], SELECTOR | ATTRIBUTES << 24
    shr eax, 16
    mov [idt + VECTOR * GATE_BYTES + 6], ax
%ifdef FAST_PIT                     ; a second timer, with a handler of its own
    mov eax, pit_handler
    mov [idt + BASE * 8], ax
    mov dword [idt + BASE * 8 + 2], SELECTOR | ATTRIBUTES << 24
    shr eax, 16
    mov [idt + BASE * 8 + 6], ax
%endif
%ifndef NO_LIDT
    lidt [idt_pointer]
%endif
%if BASE != 8
    outb 0x20, 0x11
    outb 0x21, BASE
    outb 0x21, 4
    outb 0x21, ICW4
    outb 0xA0, 0x11
    outb 0xA1, BASE + 8
    outb 0xA1, 2
    outb 0xA1, ICW4
%endif
    outb 0x21, MASKS & 0xFF
    outb 0xA1, MASKS >> 8
%ifdef POKE
    poke POKE, VALUE
%endif
%ifdef IOAPIC
    poke IOAPIC_AT, 0x10 + 2 * PIN
    poke IOAPIC_AT + 0x10, VECTOR
%endif
%ifdef LAPIC
    poke LAPIC_AT + 0x3E0, 3
    poke LAPIC_AT + 0x320, VECTOR | LAPIC
%endif
%ifdef FLOOD_FIRST
    mov ecx, 500000
.flood:
    out 0x80, al
    loop .flood
%endif
%ifdef FAST_PIT
    outb 0x43, 0x34
    outb 0x40, 0
    outb 0x40, 16
%endif
%ifdef RTC
    outb 0x70, 0x0A
    outb 0x71, 0x29
    outb 0x70, 0x0B
    outb 0x71, 0x42
%elifdef HPET
    poke HPET_AT + 0x100, HPET
    poke HPET_AT + 0x108, 1000000
    poke HPET_AT + 0x10, 3
%elifndef BIOS_RATE
    set_timer
%endif
%ifdef LATE_START                   ; 6.4 s, in which no register changes
    push 100000000
.wait:
    sub dword [esp], 1
    jnz .wait
%endif
%ifdef MASK_LATE                    ; LINT0, when a request waits already
    spin 200000
    poke LAPIC_AT + 0x350, 0x10700
%endif
%ifdef CRASH
    ud2
%endif
%ifdef USER                         ; ring 3, with no TSS
    push 0x23
    push stack_top
    push 0x202
    push 0x1B
    push .user
    iretd
.user:
    jmp .user
%elifndef NO_STI
    sti
%endif
idle:
%ifdef STI_IN_LOOP
    sti
%endif
%ifdef FLOOD
    inc byte [0xB8000]
    mov dx, 0x3F8
    out dx, al
    spin 200
%elifdef BUSY
    spin 1000
%else
    hlt
%endif
%ifdef CLI_LATER
    cli
%endif
    jmp idle

handler:
    push AX_
    push CX_
%ifdef SET_AGAIN
    set_timer
%endif
%ifdef READ_C
    outb 0x70, 0x0C
    in al, 0x71
%endif
%ifdef PRINT
    push edx
    mov dx, 0x3F8
    times PRINT out dx, al
    pop edx
%endif
%ifdef WORK
    spin WORK
%endif
%ifdef SLAVE_EOI
    outb 0xA0, 0x20
%endif
%ifdef APIC_EOI
    poke LAPIC_AT + 0xB0, 0
%elifndef NO_EOI
    outb 0x20, 0x20
%endif
%ifdef NEST
    sti
%endif
%ifdef WORK_AFTER_EOI
    spin WORK_AFTER_EOI
%endif
    pop CX_
%ifndef NO_POP
    pop AX_
%endif
    RETURN

pit_handler:
    push AX_
    outb 0x20, 0x20
    pop AX_
    IRET_

align 8
gdt:
%ifdef LONG
    dq 0, 0x00AF9A000000FFFF, 0x00CF92000000FFFF
%else
    dq 0, 0x00CF9A000000FFFF, 0x00CF92000000FFFF
%endif
%ifdef USER
    dq 0x00CFFA000000FFFF, 0x00CFF2000000FFFF
%endif
gdt_pointer:
    dw gdt_pointer - gdt - 1
    dd gdt
idt_pointer:
    dw GATES * GATE_BYTES - 1
%ifdef PADDED                       ; as in a C struct that is not packed
    dw 0
%endif
    dd idt, 0

section .bss
idt: resb 256 * GATE_BYTES
    resb 65536
stack_top:
