"""Headless Firefox, driven by WebDriver BiDi. Debian has no geckodriver, and this needs none."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager

import websocket

from tests.web.browser import PATIENCE_S, STEADY_CLOCK, wait_for

FIREFOX = shutil.which("firefox-esr")
PREFERENCES = {
    "network.dns.disabled": True,  # so that Firefox reaches none of its makers' services
    "network.proxy.type": 0,
    "javascript.options.wasm_optimizingjit": False,  # it costs more than a short run does
}


class Firefox:
    def __init__(self, connection):
        self.connection = connection
        self.commands = 0
        self.send("session.new", capabilities={})
        self.send("script.addPreloadScript", functionDeclaration=f"() => {{\n{STEADY_CLOCK}\n}}")
        self.tab = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **parameters):
        self.commands += 1
        command = {"id": self.commands, "method": method, "params": parameters}
        self.connection.send(json.dumps(command))
        answer = json.loads(self.connection.recv())
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, url):
        self.send("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def evaluate(self, expression):
        answer = self.send("script.evaluate", expression=expression, awaitPromise=True,
                           target={"context": self.tab})
        assert answer["type"] == "success", answer
        return answer["result"]

    def value(self, expression):
        return self.evaluate(expression).get("value")

    def wait(self, expression):
        return wait_for(lambda: self.value(expression), lambda: self.value("runMachine()"))

    def settle(self, expression):
        return wait_for(lambda: self.value(expression))

    def press(self, key):
        self.send("input.performActions", context=self.tab, actions=[{
            "type": "key", "id": "keyboard",
            "actions": [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]}])

    def choose_file(self, chooser, path):
        self.send("input.setFiles", context=self.tab, files=[str(path)],
                  element={"sharedId": self.evaluate(chooser)["sharedId"]})


@contextmanager
def start_firefox(profile):
    (profile / "user.js").write_text("".join(
        f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items()))
    port_file = profile / "WebDriverBiDiServer.json"
    command = [FIREFOX, "--headless", "--profile", profile, "--remote-debugging-port=0"]
    # As root, Firefox refuses to start if HOME or a folder of the desktop belongs to another user.
    environment = {"HOME": str(profile), "PATH": os.environ["PATH"]}
    # pytest shows what Firefox prints if the test fails.
    with subprocess.Popen(command, env=environment) as process:
        def announcement():
            assert process.poll() is None, f"Firefox ended with status {process.returncode}"
            return port_file.exists() and port_file.read_text()

        try:
            server = json.loads(wait_for(announcement))
            yield Firefox(websocket.create_connection(
                f"ws://127.0.0.1:{server['ws_port']}/session", PATIENCE_S, suppress_origin=True,
                http_no_proxy=["127.0.0.1"]))
        finally:
            process.terminate()
