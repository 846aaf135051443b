"""Takes off what an editor on Windows or DOS adds when it saves a source."""

import codecs

CTRL_Z = b"\x1a"  # DOS's mark for the end of a text


def plain_text(saved: bytes) -> bytes:
    """The same lines, as GCC and NASM both read them. Notepad's "Unicode" is UTF-16, and so is
    the output of Windows PowerShell. Any other encoding is left as it is."""
    if saved.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        saved = saved.decode("utf-16", "replace").encode()
    return saved.removeprefix(codecs.BOM_UTF8).rstrip(CTRL_Z)
