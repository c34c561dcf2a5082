"""Firefox, driven over WebDriver BiDi on the loopback interface."""

import json
import os
import subprocess
import time

from browser import PATIENCE_SECONDS, Browser
from web_socket import WebSocket

# With no names resolved and no services, it has nobody to call.
PREFERENCES = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtabpage.enabled": False,
    "browser.region.update.enabled": False,
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.search.update": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "general.smoothScroll": False,
    "layout.frame_rate": 240,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
}
# As WebDriver spells them.
KEYS = {
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Shift": "\ue008",
    "Ctrl": "\ue009",
    "Alt": "\ue00a",
    "Escape": "\ue00c",
    "PageDown": "\ue00f",
    "End": "\ue010",
    "ArrowDown": "\ue015",
}


def plain_value(remote):
    if remote["type"] == "array":
        return [plain_value(item) for item in remote["value"]]
    if remote["type"] == "object":
        return {key: plain_value(item) for key, item in remote["value"]}
    return float(remote["value"]) if remote["type"] == "number" else remote.get("value")


def move_to(point):
    return {"type": "pointerMove", "x": point[0], "y": point[1]}


def stroke(start, end, button=0):
    moves = [] if start == end else [move_to(end)]
    return [move_to(start), {"type": "pointerDown", "button": button}, *moves, {"type": "pointerUp", "button": button}]


class Firefox(Browser):
    def __init__(self, program, profile, is_dark=False):
        super().__init__()
        preferences = PREFERENCES | {"layout.css.prefers-color-scheme.content-override": 0 if is_dark else 1}
        lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items()]
        (profile / "user.js").write_text("".join(lines))
        self.process = subprocess.Popen(
            [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0", "about:blank"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"HOME": str(profile), "MOZ_CRASHREPORTER_DISABLE": "1"},
        )
        try:
            self.socket = WebSocket(self.port_in(profile / "WebDriverBiDiServer.json"), "/session", PATIENCE_SECONDS)
            self.call("session.new", capabilities={})
            self.call("session.subscribe", events=["log.entryAdded", "network.beforeRequestSent"])
            self.context = self.call("browsingContext.getTree")["contexts"][0]["context"]
        except BaseException:
            self.process.kill()
            raise

    def port_in(self, path):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (path.exists() and path.read_text().rstrip().endswith("}")):
            assert self.process.poll() is None and time.monotonic() < deadline, "Firefox does not start"
            time.sleep(0.05)
        return json.loads(path.read_text())["ws_port"]

    def close(self):
        try:
            self.call("browser.close")
            self.process.wait(PATIENCE_SECONDS)
        finally:
            self.process.kill()
            self.socket.close()

    def send(self, request):
        self.socket.send(json.dumps(request))

    def receive(self):
        return json.loads(self.socket.receive())

    def evaluate(self, expression):
        answer = self.call(
            "script.evaluate", expression=expression, target={"context": self.context}, awaitPromise=True
        )
        assert answer["type"] == "success", answer
        return plain_value(answer["result"])

    def navigate(self, url):
        self.call("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def resize(self, width, height):
        self.call("browsingContext.setViewport", context=self.context, viewport={"width": width, "height": height})

    def capture(self):
        return self.call("browsingContext.captureScreenshot", context=self.context)["data"]

    def errors(self):
        return [entry for entry in self.params_of("log.entryAdded") if entry["level"] == "error"]

    def requests(self):
        urls = [params["request"]["url"] for params in self.params_of("network.beforeRequestSent")]
        # Firefox has the font of its own disclosure triangle in such an address.
        return [url for url in urls if not url.startswith("data:font/")]

    def close_other_tabs(self):
        tabs = self.call("browsingContext.getTree")["contexts"]
        others = [tab for tab in tabs if tab["context"] != self.context and tab["url"].startswith("file:")]
        for tab in others:
            self.call("browsingContext.close", context=tab["context"])
        return [tab["url"] for tab in others]

    def perform(self, *sources):
        self.call("input.performActions", context=self.context, actions=sources)
        # Or else the next click would count as one more of these.
        self.call("input.releaseActions", context=self.context)

    def click(self, point, count=1, button="left"):
        actions = stroke(point, point, ["left", "middle"].index(button))
        self.perform({"type": "pointer", "id": "mouse", "actions": actions[:1] + actions[1:] * count})

    def drag(self, start, end):
        self.perform({"type": "pointer", "id": "mouse", "actions": stroke(start, end)})

    def wheel(self, point, pixels):
        turn = {"type": "scroll", "x": round(point[0]), "y": round(point[1]), "deltaX": 0, "deltaY": pixels}
        self.perform({"type": "wheel", "id": "wheel", "actions": [turn]})

    def touch(self, starts, ends):
        finger = {"type": "pointer", "parameters": {"pointerType": "touch"}}
        ways = enumerate(zip(starts, ends, strict=True))
        self.perform(*(finger | {"id": f"finger{index}", "actions": stroke(*way)} for index, way in ways))

    def press(self, key, *held):
        keys = [KEYS.get(name, name) for name in (*held, key)]
        actions = [("keyDown", name) for name in keys] + [("keyUp", name) for name in reversed(keys)]
        self.perform_keys(actions)

    def type(self, text):
        self.perform_keys([(kind, letter) for letter in text for kind in ("keyDown", "keyUp")])

    def perform_keys(self, actions):
        self.perform({"type": "key", "id": "keys", "actions": [{"type": kind, "value": key} for kind, key in actions]})
