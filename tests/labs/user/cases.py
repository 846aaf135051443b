"""Answers to the lab `user`, which are model-labelled. ../answers.py explains the rows."""

from tests.labs.snippets import OUTSIDE, STI, TURNED_ON

UNTOUCHED = "does user_start execute lgdt"

ENTER = "_Noreturn void enter_ring_3(void (*program)(void), void *user_stack_top);"

VARIANTS = [
    ("iretl", "enter_ring_3(program, user_stack_top);", """
     asm volatile("movw %w0, %%ds; movw %w0, %%es; pushl %0; pushl %1; pushl $0x202;"
                  "pushl %2; pushl %3; iretl" :: "r"(USER_DATA_SELECTOR), "r"(user_stack_top),
                  "i"(USER_CODE_SELECTOR), "r"(program) : "memory");
     __builtin_unreachable();""", '"lgdt %0"', '"lgdtl %0"', '"ltr %w0"', '"ltrw %w0"'),
    ("naked", ENTER, """
     __attribute__((naked, noreturn)) static void leave(void (*program)(void), void *top)
     {
         asm("mov %esp, %ecx; mov $0x23, %edx; mov %dx, %ds; mov %dx, %es; push %edx;"
             "pushl 8(%ecx); push $0x202; push $0x1B; pushl 4(%ecx); iret");
     }""", "enter_ring_3(program,", "leave(program,"),
    ("packed_enum", ENTER, ENTER + " enum __attribute__((packed)) bits { ALL_BITS = 0xFF };",
     "uint8_t base_middle, access,", "enum bits base_middle, access,"),
]

MISTAKES = [
    ("privilege level, in bits 5 and 6", "TYPE_DATA | FOR_RING_3", "TYPE_DATA"),
    ("a present descriptor of type 9", "0x09", "0x0B"),
    ("is ss0 the kernel's", "tss.ss0 = DATA_SELECTOR;", ""),
    ("ring 3 may use ports", "tss.io_map = sizeof tss;", ""),
    ("the caller's vector get", "|= FOR_RING_3", "|= 0"),
    ("could fake this interrupt", "    idt_gate_bytes(vector)",
     "for (int v = 32; v <= vector; v++) idt_gate_bytes(v)"),
    ("iretd clears a register", "    mov es, ax\n", ""),
    ("no tick could stop it", "equ 1 << 9", "equ 0"),
    ("IOPL 3", "equ 1 << 9", "equ 0x3200"),
    ("in that order", "    push edx ", "    nop "),
    ("with EBX and ECX", "frame->ebx, frame->ecx", "frame->ecx, frame->ebx"),
    ("user_fault panicked", "& RING_BITS) == USER_RING", "& 0xFF) == 0x18"),
    ("did not panic", "(frame->cs & RING_BITS) == USER_RING", "true"),
    ("put this thread's own value back", "tss.esp0 = own_esp0;", ""),
    ("that is a race", "uint32_t own_esp0 = tss.esp0;",
     "uint32_t own_esp0 = (uint32_t)(frame + 1) + 8;"),
    (TURNED_ON, "call_count = count;", f"call_count = count; {STI}"),
    ("Does ltr come after it", "    load_gdt();\n", "", "    call_table = calls;",
     "load_gdt(); call_table = calls;"),
    ("all 32 bits of the number", "uint32_t number", "uint16_t number"),
    ("exception 13 in ring 0", "if ((frame->cs", "if (frame->vector == 13 || (frame->cs"),
    ("exception 0 in ring 3", "if ((frame->cs", "if (frame->vector && (frame->cs"),
    ("a handler that had interrupted a program", "(frame->cs & RING_BITS) == USER_RING",
     "tss.esp0 - (uint32_t)frame < 4096"),
    ("ESP is not user_stack_top", "(program, user_stack_top)", "(program, user_stack_top - 4)"),
    ("did not change to kernel_stack_top", ")kernel_stack_top;", ")kernel_stack_top - 4;"),
    ("use its own arguments", "tss.esp0 = (uint32_t)kernel",
     "if (!tss.esp0) tss.esp0 = (uint32_t)kernel"),
    ("leave pit_interrupt to it", "thread_tick(frame);",
     "pit_interrupt(frame); thread_tick(frame);"),
    ("changed EBX", "NO_SUCH_CALL;", "NO_SUCH_CALL; frame->ebx = 0;"),
    (OUTSIDE, "TSS_SELECTOR / 8 + 1", "TSS_SELECTOR / 8"),
    ("from outside the table", "number < call_count", "number <= call_count"),
    ("as unsigned", "number < call_count", "(int)number < (int)call_count"),
]

LOSSES = [
    (["system calls"], "number < call_count", "number <= call_count"),
]
