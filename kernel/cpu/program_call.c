#include "kernel/cpu/program_call.h"

#include "drivers/pic.h"
#include "drivers/pit.h"
#include "drivers/x86.h"
#include "kernel/cpu/fpu.h"

#include <stddef.h>

#define MOST_TICKS_IN_A_ROW 64
#define JUMP_BUFFER_WORDS   5 /* the size that GCC's __builtin_setjmp needs */

void (*program_pending_exit)(void);
bool program_has_tick_let_in;
static bool tick_is_needed;
static uintptr_t call_frame; /* where the latest program_call lies on the stack */
static void **current_call;  /* the jump buffer of the program_call in progress, or NULL */

void program_calls_let_tick_in(bool is_needed)
{
    tick_is_needed = is_needed;
}

static void let_tick_in(bool is_let_in)
{
    interrupts_off();
    pic_hold(is_let_in ? PIC_ALL_BUT_IRQ0 : PIC_NO_LINES);
    program_has_tick_let_in = is_let_in;
    if (is_let_in)
        interrupts_on();
}

bool program_call_is_interrupted(void)
{
    /* The stack grows downward. So an interrupt that lies above the call's own frame shows that the
     * function has jumped out of the call, as the lessons' handlers do. */
    if ((uintptr_t)__builtin_frame_address(0) > call_frame) {
        let_tick_in(false);
        current_call = NULL;
        return false;
    }
    /* If the PIT runs far too fast, one tick follows another, and the function could never end. */
    static int ticks_in_a_row;
    ticks_in_a_row = pic_is_pending(PIT_IRQ) ? ticks_in_a_row + 1 : 0;
    if (ticks_in_a_row >= MOST_TICKS_IN_A_ROW)
        pic_hold(PIC_ALL_LINES);
    return true;
}

void program_call(void (*function)(void *context), void *context)
{
    void *this_call[JUMP_BUFFER_WORDS];
    void **outer_call = current_call; /* Calls nest if a handler turns interrupts on. */
    struct fpu_state state;
    fpu_save(&state);
    current_call = this_call;
    call_frame = (uintptr_t)__builtin_frame_address(0);
    if (tick_is_needed)
        let_tick_in(true);
    if (!program_pending_exit && !__builtin_setjmp(this_call))
        function(context);
    interrupts_off(); /* The function may have turned them on. */
    if (program_has_tick_let_in)
        let_tick_in(false);
    current_call = outer_call;
    fpu_restore(&state);
}

void program_call_abandon(void (*exit_function)(void))
{
    if (!current_call)
        return;
    interrupts_off();
    program_pending_exit = exit_function;
    __builtin_longjmp(current_call, 1);
}

void program_finish_exit(void)
{
    void (*exit_function)(void) = program_pending_exit;
    program_pending_exit = NULL;
    struct fpu_state unwanted;
    fpu_save(&unwanted); /* This resets the FPU, which may hold the interrupted code's numbers. */
    exit_function();
}
