"""Answers to the lab `keyboard`, which are model-labelled. ../answers.py explains the rows."""

from tests.labs.snippets import CLI, PAST_THE_END, STI, TURNED_ON

UNTOUCHED = "is IRQ1 unmasked"

VARIANTS = [
    ("a ring that no flood can fill", "RING_SIZE 16", "RING_SIZE 8192"),
]

MISTAKES = [
    ("does keyboard_start read it?", "    in8(PORT_DATA);\n", ""),
    ("got no end of interrupt", "pic_end_of_interrupt(IRQ_KEYBOARD);", ""),
    ("is the new byte dropped", "bytes_in - bytes_out < RING_SIZE", "true"),
    ("read even with the ring full", "& STATUS_HAS_BYTE)",
     "& STATUS_HAS_BYTE && bytes_in - bytes_out < RING_SIZE)"),
    ("is the status tested first?", "in8(PORT_STATUS) & STATUS_HAS_BYTE", "true"),
    ("kept as unsigned", "    return byte;", "    return (char)byte;"),
    ("that is a race", "bytes_in, bytes_out;", "bytes_in, bytes_out, count;",
     "bytes_in++;", "bytes_in++, count++;", "bytes_out == bytes_in", "!count",
     "bytes_out++;", "bytes_out++; int was = count; count = was - 1;"),
    ("given up before it is read", "    bytes_out++;\n", "",
     "ring[bytes_out % RING_SIZE]", "ring[bytes_out++ % RING_SIZE]"),
    ("given up before it is read", "RING_SIZE 16", "RING_SIZE 64",
     "    bytes_out++;\n", "", "ring[bytes_out % RING_SIZE]", "ring[bytes_out++ % RING_SIZE]"),
    (TURNED_ON, "bytes_in++;", f"{CLI} bytes_in++; {STI}"),
    ("left interrupts off", "    if (bytes_out == bytes_in)\n        return NO_KEY;",
     f"{CLI} if (bytes_out == bytes_in) {{ {STI} return NO_KEY; }}"),
    *(("a power of two", "RING_SIZE 16", "RING_SIZE 20", "uint32_t bytes_in",
       f"{kind} bytes_in", "bytes_in - bytes_out <", f"({kind})(bytes_in - bytes_out) <")
      for kind in ("uint8_t", "uint16_t")),
    (PAST_THE_END, "ring[RING_SIZE];", "ring[RING_SIZE - 1], *volatile slots = ring;",
     "ring[bytes_", "slots[bytes_"),
]
