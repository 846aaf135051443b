"""The emulator page in Chromium."""

from urllib.parse import parse_qsl, urlsplit

import pytest
from PIL import Image
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select

from tests.web.browser import DESKTOP, LAPTOP, PHONE, SIDEWAYS

# The page waits for the emulator until the test calls release().
HOLD_DOWNLOAD = """
const held = new Promise((resolve) => (window.release = resolve));
const realFetch = fetch;
window.fetch = async (url) => (url.endsWith("v86.wasm") && await held, realFetch(url));
"""
# Uses the controls as soon as they exist, which is before their scripts have loaded.
BE_QUICK = """
document.addEventListener("DOMContentLoaded", () => {
  document.querySelector("[value=clocks]").click();
  Object.assign(more, {value: "motion=classic"}).dispatchEvent(new Event("input", {bubbles: true}));
  options.requestSubmit();
});
"""
LISTEN = """
window.GainNode = class extends GainNode {
  connect(speakers) {
    window.ear = super.connect(new AnalyserNode(this.context, {fftSize: 8192}));
    return super.connect(speakers);
  }
};
window.heard = () => {
  const wave = new Float32Array(ear.fftSize);
  ear.getFloatTimeDomainData(wave);
  const rises = wave.filter((level, i) => level > 0 && wave[i - 1] <= 0).length;
  return rises * ear.context.sampleRate / wave.length;
};
"""
PLACES = """
return [...document.querySelectorAll(".monitor, .bench :is(button, input, select):not([hidden])")]
  .map((part) => part.getBoundingClientRect()).map(({x, y}) => [x + scrollX, y + scrollY]);
"""


def form(page):
    values = page.script("return [delay.value, pacing.value, hz.value, more.value]")
    return [*page.texts("[aria-pressed=true]"), *values]


def in_address(page):
    return dict(parse_qsl(urlsplit(page.driver.current_url).query, keep_blank_values=True))


def press_button(page, key):
    page.wait(lambda: page.find(f"#keys [value={key}]").is_enabled())
    page.click(f"#keys [value={key}]")


def press_on_layout(page, key, code):
    """`key` is what the key types, and `code` where a US keyboard has it."""
    page.script("document.querySelector('#display').focus()")
    for kind in ("keyDown", "keyUp"):
        page.devtools("Input.dispatchKeyEvent", type=kind, key=key, code=code)


def test_the_address_holds_the_settings_and_the_browser_the_sprite(page, tmp_path):
    Image.new("RGB", (24, 10), "green").save(tmp_path / "<b>block.png")
    chosen = ["Race", "17.5", "fixed", "300", "fps=50"]
    with page.on_each_load(HOLD_DOWNLOAD):
        page.open()
        page.settle(lambda: page.find("#builtin").get_property("disabled"))  # the scripts are there
        page.click("#screens [value=race]")
        Select(page.find("#pacing")).select_by_value("fixed")
        page.type_into("#more", "“Delay = 17,5” FPS=50, hz=300")
        page.find("#sprite").send_keys(str(tmp_path / "<b>block.png"))
        page.settle(lambda: page.text("#sprite-note").startswith("<b>block.png: 24×10"))
        assert "Choose the Demo screen" in page.text("#sprite-note")
        assert form(page) == chosen
        assert in_address(page) == {
            "screen": "race", "pacing": "fixed", "delay": "17.5", "fps": "50", "hz": "300"}

        page.driver.get(page.address + "licences.html")
        page.driver.back()
        page.settle(lambda: form(page) == chosen)
        page.script("release()")
    page.wait_for_record("sprite", width=24, height=10)
    page.wait_for_record("race", delay_ms=17.5, pacing="fixed")
    assert page.records("tick")[0]["hz"] == pytest.approx(300, abs=0.1)

    page.click("#builtin")
    page.wait_for_record("sprite", width=20, height=20)
    assert page.script("return localStorage.getItem('timer18-sprite')") is None


def test_what_is_chosen_while_it_loads_applies(page, tmp_path):
    Image.new("RGB", (30, 12), "green").save(tmp_path / "early.bmp")
    with page.on_each_load(HOLD_DOWNLOAD + BE_QUICK):
        page.open("index.html?hz=100&fps=50")
        page.settle(lambda: form(page)[0] == "Clocks")
        assert form(page)[1:] == ["0", "adaptive", "100", "fps=50 motion=classic"]
        page.click("#screens [value=calibration]")
        page.find("#sprite").send_keys(str(tmp_path / "early.bmp"))
        page.type_into("#delay", "5")
        page.settle(lambda: page.text("#sprite-note"))
        assert page.find("#loading").is_displayed()
        page.script("release()")
    page.wait_for_record("setting", screen="calibration")
    assert page.records("sprite") == [{"width": 30, "height": 12}]
    assert page.text("#command-line") == "screen=calibration hz=100 fps=50 motion=classic delay=5"


def test_the_form_follows_the_pcs_keys_on_any_layout(page):
    page.open("index.html?delay=5")
    press_button(page, "ArrowUp")
    page.wait(lambda: form(page) == ["Demo", "10", "adaptive", "1000", ""])
    press_on_layout(page, "m", "Semicolon")  # French
    press_on_layout(page, "P", "KeyR")  # Dvorak, with Caps Lock
    press_on_layout(page, "з", "KeyP")  # Russian
    press_button(page, "Tab")
    page.wait(lambda: form(page) == ["Race", "10", "fixed", "1000", "motion=classic"])
    assert in_address(page) == {
        "screen": "race", "delay": "10", "pacing": "fixed", "motion": "classic"}
    assert page.records("done") == []

    Select(page.find("#hz")).select_by_visible_text("100")
    page.wait(lambda: "hz=100" in page.text("#command-line"))
    page.wait_for_record("race", delay_ms=10, pacing="fixed")


def test_the_settings_survive_a_restart_by_esc_and_enter_and_the_back_button(page):
    page.open("index.html?delay=5")
    page.click(".lead [href='#download']")
    page.wait_for_record("ready")
    page.script("document.querySelector('#screens [value=tour]').focus()")
    page.press(Keys.TAB, "p", "m", Keys.ESCAPE)
    page.wait(lambda: "B: reboot" in page.text("#display"))
    assert page.texts("#keys :enabled") == ["Enter", "B"]
    chosen = ["Demo", "5", "retrace", "1000", "motion=classic"]
    assert form(page) == chosen

    page.press(Keys.TAB, Keys.SPACE)  # Tab leaves the screen, for the button of the PC's Enter
    page.wait(lambda: page.text("#command-line").endswith("delay=5 pacing=retrace motion=classic"))
    page.driver.back()  # to before the anchor, when the address had no pacing
    page.settle(lambda: "#" not in page.driver.current_url)
    assert form(page) == chosen
    assert in_address(page) == {"delay": "5", "pacing": "retrace", "motion": "classic"}

    press_button(page, "Escape")
    press_button(page, "b")
    page.wait(lambda: not page.records("done") and page.records("boot"))


def test_a_link_with_trackers_runs_with_no_error(page):
    page.open("index.html?utm_source=a+b%3Dc&Seconds=0.1&fbclid=IwAR-0&utm_campaign=x+delay%3D9")
    assert page.wait_for_record("done") == {"status": "ok"}
    assert page.problems() == [] and in_address(page) == {"seconds": "0.1"}
    assert "utm_source, fbclid" in page.text("#ignored")


def test_s_and_n_go_to_the_pc_and_never_to_the_themes_shortcuts(page):
    with page.on_each_load(HOLD_DOWNLOAD):
        page.open(size=DESKTOP)
        page.press("s", "n")
        page.click("#screens [value=interrupts]")
        page.script("release()")
    page.wait_for_record("ready")
    page.press("s")  # the focus is on the button
    page.wait(lambda: page.text("#tone"))
    page.find("#more").send_keys("sn")
    assert page.find("#more").get_property("value") == "sn"
    page.script("more.value = ''; more.blur()")
    page.press("n")  # a key that the screen does not use ends the run
    page.wait_for_record("done")
    assert urlsplit(page.driver.current_url).path == urlsplit(page.address).path
    assert not page.find("#__search").is_selected()


def test_only_a_screens_own_keys_are_enabled_and_the_speaker_sounds(page):
    """The self-test's keys are not pressed, since it would take too long."""
    page.open()
    page.script(LISTEN)
    for screen, keys in [("demo", "↑ ↓ M P"), ("race", "↑ ↓ P"), ("clocks", "M"),
                         ("calibration", "R"), ("interrupts", "↑ ↓ H S")]:
        page.wait_for_record("second", screen=screen)
        assert page.texts("#keys :enabled") == [*keys.split(), "Tab", "Esc"]
        page.script("for (const key of document.querySelectorAll('#keys :enabled'))"
                    "  if (key.value !== 'Escape' && key.value !== arguments[0]) key.click()",
                    "Tab" if screen == "interrupts" else "")
    page.wait(lambda: page.text("#tone") == "440 Hz")
    assert page.script("return window.ear") is None
    page.click("#sound")
    page.settle(lambda: page.script("return heard()") == pytest.approx(440, abs=10))
    press_button(page, "s")
    page.wait(lambda: page.text("#tone") == "")
    page.settle(lambda: page.script("return heard()") == 0)
    press_button(page, "ArrowUp")
    page.wait(lambda: form(page)[3] == "2000")
    assert page.records("done") == []


def test_the_plot_names_each_run_and_no_run_flattens_the_others(page):
    def wait_for_run(name):
        page.wait(lambda: page.texts("#runs code")[-1:] == [name])
        assert page.texts("#runs b")[-1] == f"{page.records('second')[-1]['fps']:.1f} fps"

    page.open("index.html?fps=50&pacing=fixed")
    wait_for_run("pacing=fixed fps=50")
    assert page.script("return report.scrollWidth <= report.clientWidth")
    for typed, rate in [("fps=25", 25), ("fps=1000", 1000), ("motion=Smooth FPS=25,0", 25)]:
        page.type_into("#more", typed)
        wait_for_run(f"pacing=fixed fps={rate}")
    assert page.texts("#runs code") == [f"pacing=fixed fps={rate}" for rate in (50, 1000, 25)]
    for look in ("stroke", "strokeDasharray"):
        assert len(set(page.script("return [...runs.querySelectorAll('path')]"
                                   ".map((line) => line.style[arguments[0]])", look))) == 3

    def heights():
        """Of the first point in each run's colour, as a share of the plot's height."""
        return page.script("""
          const canvas = document.querySelector("#plot canvas"), {width, height} = canvas;
          const {data} = canvas.getContext("2d").getImageData(0, 0, width, height);
          return [...document.querySelectorAll("#runs li")].map((run) => {
            const color = run.querySelector("path").style.stroke.match(/\\d+/g).map(Number);
            const at = data.findIndex((_, i) => i % 4 === 0 && data[i + 3] === 255
              && color.every((level, channel) => data[i + channel] === level));
            return at < 0 ? 0 : 1 - at / data.length;
          });""")
    at_50, at_1000, at_25 = page.wait(lambda: all(found := heights()) and found)
    assert at_25 + 0.08 < at_50 < at_1000

    assert page.script("clear.click(); return runs.children.length") == 0


def test_the_plot_names_a_run_by_what_was_in_force(shared_page):
    page = shared_page
    page.boot("delay=3&fps=0&motion=odd&clock=hpet&without=cpu&rtc=noon&colour=red")
    page.wait(lambda: page.texts("#runs code")[-1:] == ["delay=3"])
    press_button(page, "m")
    page.wait(lambda: page.texts("#runs code")[-1:] == ["delay=3 motion=classic"])
    page.script("window.isShared = false")  # the bad options stay in the form


def test_the_motion_that_m_chose_survives_a_round_of_tab(page):
    page.open("index.html?hz=100")
    press_button(page, "m")
    for screen in ("race", "clocks", "calibration", "interrupts", "selftest", "demo"):
        page.script("report.replaceChildren()")
        press_button(page, "Tab")
        page.wait_for_record("setting", screen=screen)
    assert form(page) == ["Demo", "0", "adaptive", "100", "motion=classic"]
    press_button(page, "m")  # the PC's answer shows which motion it had
    assert page.wait(lambda: page.records("setting")[1:]) == [{"motion": "smooth"}]


def test_at_1366x650_the_pc_is_in_view_and_nothing_moves_it_or_a_control(page, tmp_path):
    def in_view(*parts):
        return all(page.box(".md-tabs")["bottom"] <= page.box(part)["top"]
                   and page.box(part)["bottom"] <= LAPTOP[1] for part in parts)

    def places():
        found = []
        for size in (PHONE, LAPTOP):
            page.resize(size)
            found.append(page.script(PLACES))
        return found

    page.open("index.html?hz=100#lesson=07-calibration&experiment=2&watch=tsc.hz,tick.hz", LAPTOP)
    page.wait_for_record("ready")
    assert in_view("#experiment", ".monitor", "#keys", "#more")
    before = places()

    (tmp_path / "notes.png").write_text("words")
    page.find("#sprite").send_keys(str(tmp_path / "notes.png"))
    page.settle(page.problems)
    assert in_view("#sprite-problem")
    page.type_into("#more", "motion=odd")
    page.wait(lambda: page.text("#more-problem"))
    page.type_into("#delay", "1001")
    page.script("(await import('./js/report.js')).showError('the PC has failed '.repeat(20))")
    page.settle(lambda: len(page.problems()) == 4)
    assert page.find("#experiment").is_displayed()
    assert places() == before

    page.click("#screens [value=race]")
    assert not page.find("#experiment").is_displayed() and "#" not in page.driver.current_url
    assert places() == before


def test_enter_runs_the_midnight_experiment_again_and_its_card_goes_with_it(page):
    page.open("docs/lessons/04-timer18-and-midnight.html")
    page.click(".experiment a[href*='program=midnight']")
    page.wait_for_record("done")
    page.script("report.replaceChildren(); watched.replaceChildren()")
    press_button(page, "Enter")
    assert page.wait_for_record("done") == {"status": "ok"}
    assert [time["hours"] for time in page.records("time")] == [23, 23, 23, 0, 0, 0]
    assert "hours=0" in page.find("#watched").text

    Select(page.find("#program")).select_by_visible_text("tiny")
    assert not page.find("#experiment").is_displayed()


def test_bad_input_is_named_beside_its_field_as_text(page):
    page.open("index.html?program=<i>&rtc=noon&without=cpu&delay=abc")
    page.wait(lambda: "delay=abc" in page.text("#more-problem"))
    for option in ("program=<i>", "rtc=noon", "without=cpu", "delay=abc"):
        assert option in page.text("#more-problem") and option in form(page)[4]

    page.scroll_to("#more")
    page.type_into("#more", "motion=<i>кот delay=soon")
    page.wait(lambda: "delay=soon" in page.text("#more-problem"))
    assert "motion=<i>кот" in page.text("#more-problem")
    field, message = page.box("#more"), page.box("#more-problem")
    assert 0 < field["bottom"] < message["top"] < field["bottom"] + 20
    assert message["bottom"] < PHONE[1]
    assert page.script("return document.querySelector('main i')") is None
    assert not page.scrolls_sideways()

    page.type_into("#delay", "1001")
    assert "0 to 1000" in page.text("#delay-problem")
    page.type_into("#delay", "3")
    assert in_address(page) == {"motion": "<i>кот", "delay": "3"}

    page.resize(SIDEWAYS)
    page.scroll_to(".monitor")
    for part in (".monitor", "#keys"):
        assert 0 <= page.box(part)["top"] and page.box(part)["bottom"] <= SIDEWAYS[1]
    assert page.box("#display")["height"] > 0.85 * SIDEWAYS[1]


def test_lesson_7s_figure_is_in_view_and_a_link_leads_back(page):
    page.open("docs/lessons/07-calibration.html")
    page.click(".experiment a[href*='tsc.hz']")
    page.wait(lambda: page.texts("#watched:not(:empty)"))
    tsc = page.records("tsc")[0]
    assert page.text("#watched").startswith(f"tsc hz={tsc['hz']} error_ppm=")
    for part in ("#watched", "#lesson"):
        assert page.box(".md-header")["bottom"] < page.box(part)["top"]
        assert page.box(part)["bottom"] < PHONE[1]

    assert page.text("#lesson") == "Back to lesson 7"
    page.click("#lesson")
    page.settle(lambda: page.texts(":target + .command"))
    assert 'OPTIONS="seconds=0.1"' in page.text(":target + .command")


@pytest.mark.parametrize("name, cause", [("timer18.elf", "timer18.elf"), ("libv86.js", "module")])
def test_a_part_that_does_not_load_is_explained(page, name, cause):
    page.devtools("Network.setBlockedURLs", urls=[f"*/{name}"])
    try:
        page.open()
        page.settle(lambda: "could not start" in page.find("#loading").text)
    finally:
        page.devtools("Network.setBlockedURLs", urls=[])
    assert cause in page.find("#loading").text
    assert all(name in complaint for complaint in page.complaints())
