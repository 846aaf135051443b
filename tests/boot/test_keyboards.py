"""PS/2 and USB keyboards in emulators. tests/unit/test_usb.c has what they cannot imitate."""

from dataclasses import replace

import pytest

from tests.boot import faults
from tests.boot.apps import make_app, program
from tests.boot.firmware import BOCHS_DISPLAY, booting, make_iso
from tests.boot.support import run, start
from tools.emulators import bochs
from tools.emulators.qemu import TRUE_RETRACE
from tools.emulators.stepped import SteppedQemu

NO_8042 = "-machine q35,i8042=off"
USB_KEYBOARD = "-device qemu-xhci -device usb-kbd"
CROWD = ("-device usb-hub,port=2,port-power=on -device usb-mouse,port=2.1"
         " -device usb-kbd,port=2.3 -device usb-tablet,port=3")
BOCHS_USB = "pci: enabled=1, chipset=i440fx\nusb_xhci: enabled=1, port3=keyboard\n"
PCAP_HEADER = 24  # bytes
KEY_UP, KEY_OTHER, KEY_ESCAPE = 128, 132, 27
SCAN_A, SCAN_F1, SCAN_F10, SCAN_UP = 0x1E, 0x3B, 0x44, 0xE048

# QEMU's names for every key that it can send both ways
EVERY_KEY = [
    *"abcdefghijklmnopqrstuvwxyz0123456789", *(f"f{n}" for n in range(1, 13)),
    *(f"kp_{name}" for name in [*range(10), "divide", "multiply", "subtract", "add", "enter",
                                "decimal"]),
    *"""ret esc backspace tab spc minus equal bracket_left bracket_right backslash semicolon
    apostrophe grave_accent comma dot slash caps_lock print scroll_lock pause insert home pgup
    delete end pgdn right left down up num_lock less compose ctrl shift alt meta_l ctrl_r shift_r
    alt_r meta_r audiomute volumeup volumedown ro yen henkan muhenkan""".split()]


def scans_of(qemu, *keys):
    """Presses keys in the program `scancodes`, and returns the codes that went down and up."""
    before = len(qemu.report().all("scan"))
    for number, key in enumerate(keys, 1):
        qemu.press(key)
        qemu.wait_for("scan", before + 2 * number)
    scans = qemu.report().all("scan")[before:]
    codes = [scan["code"] for scan in scans[::2]]
    assert [(scan["code"], scan["down"]) for scan in scans] == [
        (code, down) for code in codes for down in (1, 0)]
    return codes


def wait_for_keyboards(qemu, kind, count=1):
    qemu.wait_for("display")
    qemu.wait_until(lambda: qemu.report().text.count(f"keyboard kind={kind}") >= count, kind)


def values(report, record, field):
    return [each[field] for each in report.all(record)]


def test_every_key_is_the_same_from_ps2_and_usb():
    reports = {}
    for kind, hardware in ("ps2", ""), ("usb", f"{NO_8042} {USB_KEYBOARD}"):
        with start("", program("scancodes"), hardware=hardware) as qemu:
            wait_for_keyboards(qemu, kind)
            assert scans_of(qemu, "f1", "f10", "up", "esc") == [SCAN_F1, SCAN_F10, SCAN_UP, 1]
            report = qemu.report()
            assert values(report, "pressed", "key") == [KEY_OTHER, KEY_OTHER, KEY_UP, KEY_ESCAPE]
            assert values(report, "int9", "byte") == values(report, "int9", "again") == list(
                bytes.fromhex("3bbb 44c4 e048e0c8 0181"))
            assert len(set(scans_of(qemu, *EVERY_KEY))) == len(EVERY_KEY)
            reports[kind] = qemu.report()
    for record, field in ("scan", "code"), ("scan", "key"), ("pressed", "key"):
        assert values(reports["ps2"], record, field) == values(reports["usb"], record, field)


@pytest.mark.parametrize("fault", [[(0x64, 0xD3), (0x60, 0x08)], [(0x21, 0xEA)]],
                         ids=["a mouse's byte", "IRQ1 masked"])
def test_ps2_keys_survive(fault):
    with start("", program("scancodes")) as qemu:
        qemu.wait_for("listening")
        faults.write_ports(qemu, *fault)
        assert scans_of(qemu, "a", "up") == [SCAN_A, SCAN_UP]


def test_a_program_may_have_its_own_functions_with_the_new_names(tmp_path):
    source = tmp_path / "own.c"
    source.write_text("#include <timer18/keys.h>\n"
                      "int SCAN_F1, scancode_next;\n"
                      "int scancode_held(void) { return key_held(KEY_UP); }\n"
                      "int app_main(void) { return scancode_held(); }\n")
    make_app(source, tmp_path / "build")
    assert run("", tmp_path / "build/timer18.elf").last("done")["status"] == "ok"


def test_a_hotkey_does_not_end_the_demo():
    with start() as qemu:
        qemu.wait_for("second")
        qemu.press("volumeup")
        assert qemu.wait_for_more("second", 2).all("summary") == []


@pytest.mark.parametrize("controller, firmware", [
    ("qemu-xhci", "SeaBIOS"), ("nec-usb-xhci", "SeaBIOS"),
    ("qemu-xhci", "OVMF 64")])
def test_keyboard_on_a_hub_beside_the_boot_stick(controller, firmware, tmp_path):
    """The demo ends at a key, and its closing screen runs it again at Enter."""
    bios = firmware == "SeaBIOS"
    machine = booting(make_iso(tmp_path), firmware, "USB", f"{NO_8042 * bios} {CROWD}",
                      TRUE_RETRACE if bios else f"{BOCHS_DISPLAY},xres=640,yres=480", shift=6)
    hardware = machine.hardware.replace("qemu-xhci", controller)
    with SteppedQemu(replace(machine, hardware=hardware)) as qemu:
        wait_for_keyboards(qemu, "usb")
        qemu.wait_for("second")
        disk = qemu.qmp("query-blockstats")
        qemu.press("esc")
        report = qemu.wait_for("done")
        qemu.press("ret")
        qemu.wait_for("display", 2)
        assert [each["stats"]["rd_operations"] for each in qemu.qmp("query-blockstats")] == [
            each["stats"]["rd_operations"] for each in disk]
        (window,) = [each["regions"][0]["address"] for each in qemu.qmp("query-pci")[0]["devices"]
                     if each["class_info"]["class"] == 0x0C03]
    assert (window >= 2**32) == (firmware == "OVMF 64")
    assert values(report, "usb", "note") == ["running"]
    assert report.last("done")["status"] == "ok"


def test_plugging_in_and_out_on_two_controllers():
    hardware = (f"{NO_8042} -device qemu-xhci,id=one -device pcie-root-port,id=bridge"
                " -device nec-usb-xhci,id=two,bus=bridge -device usb-hub,bus=two.0,port=1")
    with start("", program("scancodes"), hardware=hardware) as qemu:
        qemu.wait_for("usb", 2)
        places = [("one.0", "1", 2), ("two.0", "1.8", 1), ("two.0", "2", 1), ("two.0", "1.8", 1)]
        for count, (bus, port, version) in enumerate(places, 1):
            qemu.qmp("device_add", driver="usb-kbd", id=f"k{count}", bus=bus, port=port,
                     usb_version=version)
            wait_for_keyboards(qemu, "usb", count)
            assert scans_of(qemu, "f1") == [SCAN_F1]

            qemu.set_key("a", True)
            qemu.wait_for_more("pressed", 3)  # it repeats
            qemu.qmp("device_del", id=f"k{count}")
            assert qemu.wait_for("scan", 4 * count).last("scan") == {
                "code": SCAN_A, "key": ord("a"), "down": 0, "held": 0}
        report = qemu.report()
    assert [(each["controller"][:2], each["speed"]) for each in report.all("keyboard")] == [
        ("00", "high"), *[("01", "full")] * 3]


def test_a_disk_is_asked_only_for_its_descriptors(tmp_path):
    """It is plugged in after the BIOS has finished, and QEMU records all that it is sent."""
    capture = tmp_path / "disk.pcap"
    hardware = f"{NO_8042} -device qemu-xhci,p3=0 -drive if=none,id=disk,file=null-co://,format=raw"
    with start("", program("scancodes"), hardware=hardware) as qemu:
        qemu.wait_for("usb")
        qemu.qmp("device_add", driver="usb-storage", drive="disk", port="1", pcap=str(capture))
        qemu.wait_until(lambda: capture.stat().st_size > PCAP_HEADER, "a request to the disk")
        # The driver looks at one device at a time, so it is done with the disk when it finds this.
        qemu.qmp("device_add", driver="usb-kbd", port="2")
        wait_for_keyboards(qemu, "usb")
    rest, requests = capture.read_bytes()[PCAP_HEADER:], set()
    while rest:  # a record of 16 bytes with the length, then Linux's usbmon header
        end = 16 + int.from_bytes(rest[8:12], "little")
        packet, rest = rest[16:end], rest[end:]
        assert packet[9] == 2  # a control transfer
        if packet[8:9] == b"S":
            requests.add(packet[40:42])
    assert b"\x80\x06" in requests and requests <= {b"\x80\x06", b"\x00\x05"}  # and SET_ADDRESS


@pytest.mark.parametrize("options, machine, kinds", [
    ("", "", ["ps2"]), ("usb=on", "", ["ps2", "usb"]), ("usb=off", NO_8042, [])])
def test_who_gets_the_controller(options, machine, kinds):
    report = run(f"seconds=1 {options}", hardware=f"{machine} {USB_KEYBOARD}")
    assert values(report, "keyboard", "kind") == kinds
    assert len(report.all("usb")) == kinds.count("usb")


def test_usb_costs_no_frame_and_under_a_point_of_idle_time():
    """One keyboard is behind four hubs, so that it is found while frames are being counted."""
    chain = " ".join(f"-device usb-hub,port=4{'.1' * n}" for n in range(4))
    hardware = f"-device qemu-xhci {CROWD} {chain} -device usb-kbd,port=4.1.1.1.1"
    off, on = (run(f"seconds=3 usb={word}", hardware=hardware) for word in ("off", "on"))
    names = [line.split()[0] for line in on.lines]
    assert names.count("keyboard") == 3 and "keyboard" in names[names.index("second"):]
    assert on.last("summary")["missed"] == 0
    assert on.last("summary")["jitter_p99_us"] < 20
    assert on.last("summary")["idle_pct"] > off.last("summary")["idle_pct"] - 1


@pytest.mark.parametrize("video", [TRUE_RETRACE, "-vga none"], ids=["after a fade", "with none"])
def test_usb_does_not_delay_the_first_frame(video):
    times = []
    for options in "usb=off", "usb=on":
        with start(options, hardware=USB_KEYBOARD, video=video) as qemu:
            times.append(qemu.wait_for("ready").last("ready")["t_ns"])
    assert times[1] < times[0] + 10_000  # the few instructions that set an alarm


def test_bochs_agrees(tmp_path, monkeypatch):
    """Its controller is a Renesas, with scratchpad buffers and 64-byte contexts."""
    monkeypatch.setattr(bochs, "CONFIGURATION", bochs.CONFIGURATION + BOCHS_USB)
    report = bochs.run_bochs(make_iso(tmp_path, "usb=on seconds=1"), 30_000_000)
    assert values(report, "keyboard", "kind") == ["ps2", "usb"]
    assert values(report, "usb", "note") == ["not used: it is older than xHCI", "running"]
    assert report.last("summary")["missed"] == 0
