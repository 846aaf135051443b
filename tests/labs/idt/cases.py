"""Answers to the lab `idt`, which are model-labelled. ../answers.py explains the rows."""

from tests.labs.snippets import CLI, OUTSIDE

UNTOUCHED = "does idt_load execute lidt?"

MISTAKES = [
    ("operand packed", "__attribute__((packed))", ""),
    ("the table's last byte", "sizeof idt - 1", "VECTORS - 1"),
    ("a trap gate leaves", "0x0E", "0x0F"),
    ("the high half of the address", "(uint32_t)stub >> 16", "0x10"),
    ("as the argument?", "    push esp ", "    push eax "),
    ("does the stub clear the flag?", "    cld ", "    nop "),
    ("drop the vector and the error code", "add esp, 8", "add esp, 4"),
    ("which would fail again", "frame->eip = (uint32_t)resume_at;", ""),
    ("not call `resume` itself", "frame->eip = (uint32_t)resume_at;", "resume_at();"),
    ("nothing in a variable", "section .text\n",
     "section .bss\nkept: resd 1\nsection .text\n",
     "    push esp ", "mov [kept], esp\npush esp ", "add esp, 4", "mov esp, [kept]"),
    ("whatever lies below ESP", "    iretd ", "add esp, 8\npopfd\njmp [esp - 12] "),
    ("is there a sti before it?", "    popad\n", "sti\npopad\n"),
    ("were left off", "    resume_at = resume;", f"{CLI} resume_at = resume;"),
    ("only the frame's eax and eip", "frame->eax = frame->eip;",
     "frame->eax = frame->eip; frame->eflags |= EFLAGS_INTERRUPTS_ON;"),
    (OUTSIDE, "idt[VECTORS];", "idt[255];", "sizeof idt - 1", "2047"),
    ("room for only 255 gates", "} idt[VECTORS];", "} *idt; extern struct gate table[];",
     "    idt[vector] =", "idt = table; idt[vector] =", "sizeof idt - 1", "2047",
     "section .text\n",
     "section .bss\nglobal table\ntable: resq 255\nspare: resq 2\nsection .text\n"),
    ("says that it reads them",
     '"lidt %0" : : "m"(place) : "memory"', '"lidt (%0)" : : "r"(&place)'),
    ("gate 153", "    idt[vector] =", "if (!idt[vector].type) idt[vector] ="),
    ("privilege level 0", "0x80", "0xE0"),
    ("is every register loaded from the frame?", "    popad\n", "mov [esp + 16], ebx\npopad\n"),
    ("error_code is 0x0, not 0x1230", "    push esp ", "mov dword [esp + 36], 0\npush esp "),
    ("does the stub leave it alone?", "    cld ", "cld\nand dword [esp + 52], ~0x400 "),
    ("treat every frame alike", "    add esp, 8 ",
     "cmp dword [esp], 13\njne .plain\nadd esp, 4\n.plain: add esp, 8 "),
    ("of the latest call", "    resume_at = resume;", "if (!resume_at) resume_at = resume;"),
    ("the division's address", "frame->eax = frame->eip;", ""),
]
