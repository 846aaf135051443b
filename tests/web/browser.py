"""Headless Chromium on the site that `make web` wrote."""

import json
import os
import shutil
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from tools.records import FIRST_RECORD, Report

CHECKOUT = Path(__file__).resolve().parents[2]
SITE = CHECKOUT / os.environ.get("BUILD", "build") / "web"
# The first that exists is used. The headless shell is the quickest. Its script on the PATH would
# leave the browser running after the tests. Chrome comes before Chromium, because Ubuntu lets only
# Chrome make its sandbox.
BROWSERS = ("/usr/lib/chromium/chromium-headless-shell", "google-chrome", "chromium",
            "chromium-browser")
STEADY_CLOCK = (Path(__file__).parent / "steady_clock.js").read_text()
PATIENCE_S = 180  # only a failing test waits this long
PATIENCE_RUNS = 100  # of runMachine(): 20 emulated seconds
DESKTOP, PHONE, SIDEWAYS = (1280, 900), (390, 664), (844, 340)
LAPTOP = (1366, 650)

FRESH_PC = {"program": "timer18", "screen": "demo", "delay": "0", "pacing": "adaptive",
            "hz": "1000", "rtc": "2026-06-01T12:00:00"}
REBOOT = """
window.isShared = true;
document.querySelector("#command-line").textContent = "";
Object.assign(more, {value: arguments[0]}).dispatchEvent(new Event("change"));
"""
FIND_COLOR = """
const canvas = document.querySelector("#display canvas");
if (!canvas || canvas.width !== 320) return null;
const {data} = canvas.getContext("2d").getImageData(0, 0, 320, 200);
const found = [];
for (let i = 0; i < 320 * 200; i++)
  if (arguments[0].every((level, channel) => Math.abs(data[4 * i + channel] - level) < 5))
    found.push([i % 320, Math.floor(i / 320)]);
return found.length ? {corner: found[0], pixels: found.length} : null;
"""


def wait_for(condition, run_machine=lambda: False, evidence=lambda: ""):
    deadline, runs = time.monotonic() + PATIENCE_S, 0
    while not (result := condition()):
        assert time.monotonic() < deadline and runs < PATIENCE_RUNS, evidence()
        if run_machine():
            runs += 1
        else:
            time.sleep(0.1)
    return result


def find_program(setting, names):
    """The program that the environment variable `setting` names, or else the first of `names`."""
    names = [os.environ[setting]] if os.environ.get(setting) else names
    for name in names:
        if path := shutil.which(os.path.expanduser(name)):
            return os.path.abspath(path)
    raise FileNotFoundError(f"The browser tests found no {' or '.join(names)}. "
                            f"Install it, or give its path in {setting}: see docs/web.md.")


def start_chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = find_program("CHROMIUM", BROWSERS)
    for flag in ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                 "--disable-background-networking", "--disable-component-update", "--disable-sync",
                 "--disable-dev-shm-usage", "--no-proxy-server", "--mute-audio",
                 "--disable-features=BackForwardCache,SpareRendererForSitePerProcess",
                 "--js-flags=--liftoff-only",  # optimizing v86 costs more than a short run does
                 "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"):
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium does not start as root without it
    options.set_capability("goog:loggingPrefs", {"performance": "ALL", "browser": "ALL"})
    service = Service(find_program("CHROMEDRIVER", ["chromedriver"]))
    return webdriver.Chrome(service=service, options=options)


class Page:
    def __init__(self, driver, address):
        self.driver = driver
        self.address = address

    def devtools(self, command, **parameters):
        return self.driver.execute_cdp_cmd(command, parameters)

    @contextmanager
    def on_each_load(self, source):
        added = self.devtools("Page.addScriptToEvaluateOnNewDocument", source=source)
        try:
            yield
        finally:
            self.devtools("Page.removeScriptToEvaluateOnNewDocument", **added)

    def resize(self, size):
        self.devtools("Emulation.setDeviceMetricsOverride", width=size[0], height=size[1],
                      deviceScaleFactor=1, mobile=False)

    def open(self, path="", size=PHONE):
        self.resize(size)
        self.driver.get(self.address + path)

    def boot(self, query):
        """Boots a PC as index.html?QUERY does. If an earlier call left that page open, it is used
        again, since loading it costs more than the boot does. Leave nothing else on the page."""
        if not self.script("return window.isShared"):
            self.open("index.html")
            self.settle(lambda: self.text("#command-line"))
        options = FRESH_PC | dict(parse_qsl(query))
        self.script(REBOOT, " ".join(map("=".join, options.items())))
        self.settle(lambda: self.text("#command-line"))

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    def texts(self, selector):
        return self.script("return [...document.querySelectorAll(arguments[0])]"
                           ".map((element) => element.textContent)", selector)

    def text(self, selector):
        return self.texts(selector)[0]

    def box(self, selector):
        return self.script("return arguments[0].getBoundingClientRect().toJSON()",
                           self.find(selector))

    def scroll_to(self, selector):
        """To the middle of the window: the site's header covers the top."""
        self.script("document.querySelector(arguments[0]).scrollIntoView({block: 'center'})",
                    selector)

    def click(self, selector):
        self.scroll_to(selector)
        self.find(selector).click()

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def type_into(self, selector, text):
        self.find(selector).send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE, text, Keys.ENTER)

    def wait(self, condition):
        """The emulated PC runs meanwhile, and at no other time."""
        return wait_for(condition, lambda: self.script("return runMachine()"),
                        lambda: "\n".join(self.texts("#report, .problem")))

    def settle(self, condition):
        """Waits for the browser, while the PC stands still. So the host's speed cannot matter."""
        return wait_for(condition, evidence=lambda: "\n".join(self.texts(".problem, .hint")))

    def records(self, name):
        """The page keeps only the report's last lines, so its first may be gone."""
        return Report(f"{FIRST_RECORD}\n{self.text('#report')}").all(name)

    def problems(self):
        return self.texts(".problem:not(:empty)")

    def wait_for_record(self, name, **fields):
        return self.wait(lambda: next(
            (record for record in self.records(name) if fields.items() <= record.items()), None))

    def find_color(self, rgb):
        """The first pixel of this colour on the PC's screen, and how many there are."""
        return self.script(FIND_COLOR, rgb)

    def scrolls_sideways(self):
        return self.script("const page = document.documentElement;"
                           "return page.scrollWidth > page.clientWidth")

    def requests(self):
        """Every address asked for since the last call."""
        events = [json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance")]
        return [event["params"].get("request", event["params"])["url"] for event in events
                if event["method"] in ("Network.requestWillBeSent", "Network.webSocketCreated")]

    def complaints(self):
        """Exceptions, failed loads and what the page's policy blocked, since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")
                if entry["level"] == "SEVERE"]
