"""A timeline of interrupts: what a recorder saw from outside the guest, in the datasheets' words.

    events = decode([Write(0x43, 0x34), ..., Line(0, True), Vector(0x20, IRQ, 0x100123)])
    print(as_text(events, place, last=12))
    picture = as_svg(events, place)

events.py, chips.py, timers.py, exceptions.py, decoder.py, folding.py, text.py and svg.py also run
in a browser. They use only Python's standard library, and no clock, process or environment.
qemu_log.py reads QEMU's log, recorder.py runs QEMU, and places.py names addresses.
"""
