"""Makes a copy of v86.wasm that a script can run one instruction at a time, and watch.

A lab's judge needs an interrupt to be possible at every instruction, and needs to see every write
to a chip. v86 runs instructions in long batches, and keeps the writes to its interrupt controllers
to itself. No logic changes here: three functions and the stack pointer are exported, and the calls
of two of those functions go to JavaScript first. For the timeline, the CPU also tells of each
vector that it takes. web/js/workbench/exact_pc.js is the other side.
"""

import re
import subprocess
import sys


def find(text: str, path: str) -> str:
    """The symbol of the Rust function at this path. Rust spells a::bc as 1a2bc."""
    ending = "".join(f"{len(name)}{name}" for name in path.split("::"))
    found = re.search(rf"\(func (\$\w+{ending}) ", text)
    if not found:
        sys.exit(f"This version of v86 has no function {path}.")
    return found[1]


def telling_of_vectors(text: str) -> str:
    """Adds two imports. `takes_vector` gets the number, whether `int` raised it, whether there is
    an error code, and that code. Before it, `takes_irq` is called if a line raised the vector."""
    enter, wake = (re.escape(find(text, path))
                   for path in ("cpu::cpu::call_interrupt_vector", "js::stop_idling"))
    # The code that takes an IRQ is copied into many functions. Each copy first wakes the CPU.
    text, copies = re.subn(rf"(call {wake}(?:\n.*){{1,20}}?)(call {enter})",
                           r"\1call $takes_irq \2", text)
    text, entries = re.subn(rf"(\(func {enter} .*\n *\(local .*\n)", r"\1local.get 0 local.get 1 "
                            r"local.get 2 local.get 3 call $takes_vector\n", text)
    if not (copies and entries):
        sys.exit("This version of v86 takes its vectors in another way.")
    added = ('(import "env" "takes_irq" (func $takes_irq))'
             '(import "env" "takes_vector" (func $takes_vector (param i32 i32 i32 i32)))')
    return text.replace("(import ", f"{added}(import ", 1)


def opened(text: str) -> str:
    """`text` is v86.wasm in WebAssembly's text format."""
    exports = {"run_instruction": find(text, "gen::interpreter::run"),
               "write_port": find(text, "cpu::cpu::io_port_write8"),
               "write_register": find(text, "cpu::memory::mmap_write32")}
    for name, imported in (("write_port", "js::io_port_write8"),
                           ("write_register", "ext::mmap_write32")):
        text = text.replace(f"call {exports[name]}", f"call {find(text, imported)}")
    added = "".join(f'(export "{name}" (func {symbol}))' for name, symbol in exports.items())
    added += '(export "stack_pointer" (global $__stack_pointer))'
    return text.replace("(export ", f"{added}(export ", 1)


def main(source: str, output: str) -> None:
    text = subprocess.check_output(["wasm2wat", source], text=True)
    subprocess.run(["wat2wasm", "-", "-o", output], input=opened(telling_of_vectors(text)),
                   text=True, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
