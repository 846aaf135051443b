/* What the probe needs of the scheduler, beyond what an answer is given. */
#pragma once
#include "labs/addons/wait.h"

/* Gives the next ready thread a turn, without a tick. Call it with interrupts off. */
void scheduler_give_way(void);
