"""Pieces of C that the cases of several labs use, and words that the checker often says."""

CLI, STI = '__asm__ volatile("cli" ::: "memory");', "interrupts_on();"
A_MOMENT_OPEN = '__asm__ volatile("pushfl; sti; nop; popfl" ::: "memory");'
BEGIN, END = "    uint32_t eflags = critical_begin();\n", "    critical_end(eflags);\n"
EOI = "    lapic_write(LAPIC_END_OF_INTERRUPT, 0);\n"

TURNED_ON, LEFT_OFF, LET_IN = "were turned on", "were left off", "an interrupt got in"
OUTSIDE, PAST_THE_END = "went outside its array", "past the end of"
