/* What each file of the tiny kernel offers the others, in a good order for reading them. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "x86.h"

/* boot.asm and main.c */
#define CODE_SELECTOR  0x08         /* the offset of the code segment in the GDT */
#define VECTOR_OF(irq) (32 + (irq)) /* The CPU keeps vectors 0 to 31 for its exceptions. */
void kernel_main(void);

/* idt.c */
#define VECTORS 256
void idt_set_gate(uint8_t vector, void (*stub)(void));
void idt_load(void);

/* vectors.asm and stub.asm. A frame is the interrupted program's state, as the stack holds it. */
struct frame {
    uint32_t edi, esi, ebp, unused_esp, ebx, edx, ecx, eax; /* from pushad */
    uint32_t vector, error_code;
    uint32_t eip, cs, eflags; /* from the CPU */
};
extern void (*const interrupt_stubs[VECTORS])(void);

/* interrupts.c. A handler runs with interrupts off, and must not use floating point. */
void interrupts_start(void);
void interrupt_set_handler(uint8_t vector, void (*handler)(struct frame *));
void interrupt_dispatch(struct frame *frame);

/* pic.c */
enum { IRQ_PIT = 0, IRQ_KEYBOARD = 1, IRQ_CASCADE = 2, IRQ_SPURIOUS = 7 };
void pic_start(uint8_t master_vector, uint8_t slave_vector);
void pic_unmask(int irq);
void pic_end_of_interrupt(int irq);
void pic_irq7_interrupt(struct frame *frame);

/* pit.c */
#define PIT_HZ          (105e6 / 88) /* the chip's input: 1,193,181.8 Hz */
#define PIT_MAX_DIVISOR 65536
#define TICK_HZ         (PIT_HZ / PIT_MAX_DIVISOR) /* the slowest rate, and Clock's: 18.2065 Hz */
extern volatile uint32_t pit_ticks;
void pit_start(uint32_t divisor);
void pit_interrupt(struct frame *frame);

/* timer18.c */
int32_t Clock(void);
void ResetTime(void);
float GetFPS(void);

/* tsc.c */
uint64_t tsc_calibrate(void);

/* keyboard.c */
#define NO_KEY (-1)
void keyboard_start(void);
void keyboard_interrupt(struct frame *frame);
int keyboard_read(void);

/* vga.c */
enum { SCREEN_WIDTH = 320, SCREEN_HEIGHT = 200 };
enum color { NAVY, GOLD, ICE };
void vga_start(void);
void vga_plot(int x, int y, enum color color);
void vga_wait_for_retrace(uint64_t deadline_tsc);

/* demo.c */
void demo_frame(double seconds);

/* serial.c */
void serial_start(void);
__attribute__((format(printf, 1, 2))) void print(const char *format, ...);
_Noreturn void panic(const char *message);
