"""Answers to the lab `fps`, which are model-labelled. ../answers.py explains the rows."""

from tests.labs.snippets import CLI, STI, TURNED_ON

UNTOUCHED = "does a window end"
EDITED = "plain"

VARIANTS = [
    ("the true rate", "18.2", "18.2065"),
]

MISTAKES = [
    ("integer division", "(double)window->frames", "window->frames"),
    ("go back to 0", "window->frames = 0;", ""),
    ("or 18 after the last?", "start = clock", "start += 18"),
    ("older than 18 end too?", "ticks >= 18", "ticks == 18"),
    ("remembered outside *window", "window->frames", "frames",
     "int32_t ticks", "static int frames; int32_t ticks"),
    ("never cut shorter", "int32_t ticks", "int16_t ticks"),
    ("never cut shorter", "clock - window->start",
     "(float)clock - (volatile float){window->start}"),
    ("straight through midnight", "start = clock", "start = clock % 1573040"),
    ("memory next to *window", "window->frames = 0;", "window->frames = window[1].start = 0;"),
    (TURNED_ON, "window->frames++;", CLI + "window->frames++;" + STI),
    ("is the result 0 until one is?", "ticks >= 18", "ticks >= 17"),
    ("is it counted twice?", "window->frames = 0;", "window->frames = 1;"),
    ("ended again at once", "window->start = clock;", ""),
    ("in the first frame of that tick", "return window->fps;",
     "return window->frames == 1 ? 0 : window->fps;"),
    ("last finished window's rate", "return window->fps;", "return ticks ? window->fps : 0;"),
    ("remembered outside *window", "window->frames++;",
     "static uint32_t frames; if (!window->frames) frames = 0; window->frames = ++frames;"),
    ("as large as this", "(double)window->frames", "(double)(uint16_t)window->frames"),
]
