"""Answers to the lab `wait`, which are model-labelled. ../answers.py explains the rows."""

from tests.labs.snippets import A_MOMENT_OPEN, BEGIN, END, LET_IN, STI

UNTOUCHED = "a wait takes one signal that is there"

SLEEP = "thread_sleep_until(deadline);"
JOIN, LEAVE = "*link_to(semaphore, 0) = &self;", "*link_to(semaphore, &self) = self.next;"
WAKE, COUNT = "thread_wake(oldest->thread);", "semaphore->count++;"
SIGNAL, EOI = "semaphore_signal(&arrivals);", "pic_end_of_interrupt(IRQ_KEYBOARD);"
HAS_ROOM, TAKE = "stored - taken < KEY_ROOM", "uint8_t code = keys[taken % KEY_ROOM];"
IN_TIME = "(int32_t)(deadline - pit_ticks) > 0"
LATE_CRITICAL_SECTION = (
    BEGIN, "uint32_t eflags;\n",
    "semaphore->count--;", "eflags = critical_begin(); semaphore->count--;",
    JOIN, f"eflags = critical_begin(); {JOIN}")

VARIANTS = [("with a print", SLEEP, f'print("thread %u blocks\\n", self.thread); {SLEEP}')]

MISTAKES = [
    # semaphore_wait
    ("took more than 300 signals", "semaphore->count--;", ""),
    ("whatever its deadline", "semaphore->count > 0", f"semaphore->count > 0 && {IN_TIME}"),
    ("far deadline: A got false with no signal", SLEEP, ""),
    ("never got any further", SLEEP, f"while (!self.has_signal && {IN_TIME}) {A_MOMENT_OPEN}"),
    ("lasts until its deadline", SLEEP, "thread_sleep_until(deadline - 1);"),
    ("the tick that reaches", SLEEP, f"if ({IN_TIME}) thread_sleep_until(deadline + 1);"),
    ("passed 2^32", SLEEP, f"if (pit_ticks < deadline) {SLEEP}"),
    ("after A and B had timed out", "struct waiter self = {.thread = thread_current()};",
     "static struct waiter all[MAX_THREADS];\n#define self all[thread_current()]\n"
     "self = (struct waiter){.thread = thread_current()};",
     LEAVE, f"if (!({IN_TIME}) && !thread_current()) {LEAVE}"),
    ("and A timed out and waited again", LEAVE,
     "for (struct waiter **p = &semaphore->waiters; *p; p = &(*p)->next) "
     "if (*p == &self) { *p = 0; break; }"),
    ("not what time it is", "if (!self.has_signal)\n",
     f"if (self.has_signal) self.has_signal = {IN_TIME}; else\n"),
    ("exactly one call", "bool has_signal;", "bool has_signal; uint32_t due;",
     JOIN, f"self.due = deadline; {JOIN}", WAKE, f"{WAKE} if (oldest->due == pit_ticks) {COUNT}"),
    ("not left as it was found", END, STI),
    ("not left as it was found", BEGIN, "static volatile uint32_t eflags; eflags = "
     "critical_begin();"),
    # semaphore_signal
    ("keeps every signal", COUNT, "semaphore->count = 1;"),
    ("makes it ready before any tick", WAKE, ""),
    ("waited longest", JOIN, "self.next = semaphore->waiters; semaphore->waiters = &self;"),
    ("its own waiters", "semaphore->waiters", "queue", "/* Finds", "struct waiter *queue; /*"),
    ("no other thread may take", WAKE, f"{WAKE} {COUNT}", "if (!self.has_signal)\n",
     "if (self.has_signal) semaphore->count -= self.has_signal = semaphore->count; else\n"),
    ("must never block", WAKE, f"{WAKE} thread_sleep_until(pit_ticks + 1);"),
    (LET_IN, COUNT, f"{COUNT} {A_MOMENT_OPEN}"),
    # races
    ("a lost wake-up the interrupt came in semaphore_wait at wait.c:", *LATE_CRITICAL_SECTION),
    ("a lost wake-up", SLEEP, f"critical_end(eflags); {SLEEP} critical_begin();"),
    ("a wait that had timed out", LEAVE,
     "{ critical_end(eflags); critical_begin(); for (struct waiter **p = &semaphore->waiters; *p; "
     "p = &(*p)->next) if (*p == &self) { *p = self.next; break; } self.has_signal = false; }"),
    ("the interrupt came in semaphore_signal at wait.c:", "uint32_t saved = critical_begin();", "",
     "critical_end(saved);", ""),
    # the keyboard
    ("key_wait returned NO_KEY", "&arrivals, deadline", "&arrivals, pit_ticks"),
    ("at the deadline, key_wait still waited", "&arrivals, deadline", "&arrivals, deadline + 9"),
    ("the handler's signal wakes", SIGNAL, "arrivals.count++;"),
    ("the end of interrupt", EOI, ""),
    ("from 0 to 255", TAKE, TAKE.replace("uint8_t", "int8_t")),
    ("only 15 of 16", HAS_ROOM, f"{HAS_ROOM} - 1"),
    ("only if the 8042 has a byte", "in8(PORT_STATUS) & STATUS_HAS_BYTE", "true"),
    ("a full ring drops the new byte", HAS_ROOM, "true"),
    ("one signal for each byte", f"{SIGNAL}\n        }}", f"}} {SIGNAL}"),
    ("must never block", f"if ({HAS_ROOM})",
     f"static struct semaphore room; if ({HAS_ROOM} || semaphore_wait(&room, pit_ticks + 9))"),
    ("the interrupt came in key_wait at wait.c:", "stored, taken;", "stored, taken, used;",
     HAS_ROOM, "used < KEY_ROOM", "stored++ %", "(taken + used++) %", "taken++;",
     "taken++; used--;"),
]

LOSSES = [(["a signal at any instruction", "a byte at any instruction"], *LATE_CRITICAL_SECTION)]
