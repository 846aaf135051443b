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
    ("even with the ring full", "& STATUS_HAS_BYTE)",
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
    ("held no byte: does the function return", "    in8(PORT_DATA);\n",
     "while (!(in8(PORT_STATUS) & STATUS_HAS_BYTE)) {} in8(PORT_DATA);\n"),
    ("so none may come out", "    in8(PORT_DATA);\n", "ring[bytes_in++] = in8(PORT_DATA);\n"),
    ("is there room for 15", "RING_SIZE 16", "RING_SIZE 8"),
    *((f"the byte {value} never comes out", "if (bytes_in -", f"if (byte != {value} && bytes_in -")
      for value in ("0x00", "0xfa")),
    ("is each copy kept?", "        if (bytes_in -",
     "static int last = -1; int was = last; last = byte; if (byte != was && bytes_in -"),
    ("leave the ring as it was?", "    }\n    pic_end", "} else bytes_out = bytes_in;\n pic_end"),
    ("the handler took longer", "    (void)frame;",
     "for (int i = 0; i < 1000 && !(in8(PORT_STATUS) & STATUS_HAS_BYTE); i++) {}"),
    ("keyboard_read took longer", "    if (bytes_out == bytes_in)",
     "for (int i = 0; i < 1000 && bytes_out == bytes_in; i++) {} if (bytes_out == bytes_in)"),
]
