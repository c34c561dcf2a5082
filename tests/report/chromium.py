"""Chromium, driven over the DevTools pipe."""

import json
import os
import select
import subprocess
import urllib.parse

from browser import PATIENCE_SECONDS, Browser

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-breakpad",
    "--disable-sync",
    "--disable-smooth-scrolling",
    "--disable-dev-shm-usage",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
]
MODIFIERS = {"Alt": 1, "Ctrl": 2, "Shift": 8}
KEY_CODES = {"Enter": 13, "Escape": 27, "Backspace": 8, "Tab": 9, "PageDown": 34, "End": 35, "ArrowDown": 40}


class Chromium(Browser):
    def __init__(self, program, profile, is_dark=False):
        super().__init__()
        flags = [*FLAGS, f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        # Chromium reads commands from descriptor 3 and answers on 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", program, *flags, "about:blank"]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self.unread = b""
        self.session = None
        self.target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=self.target, flatten=True)["sessionId"]
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        scheme = {"name": "prefers-color-scheme", "value": "dark" if is_dark else "light"}
        self.call("Emulation.setEmulatedMedia", features=[scheme])

    def close(self):
        self.process.stdin.close()
        try:
            self.process.wait(PATIENCE_SECONDS)
        finally:
            self.process.kill()
            self.process.stdout.close()

    def receive(self):
        while b"\0" not in self.unread:
            ready, _, _ = select.select([self.process.stdout], [], [], PATIENCE_SECONDS)
            chunk = os.read(self.process.stdout.fileno(), 1 << 20) if ready else b""
            assert chunk, "Chromium does not answer"
            self.unread += chunk
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def send(self, request):
        session = {"sessionId": self.session} if self.session else {}
        self.process.stdin.write(json.dumps(request | session).encode() + b"\0")
        self.process.stdin.flush()

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def navigate(self, url):
        self.call("Page.navigate", url=url)
        query = urllib.parse.urlsplit(url).query
        self.wait_until(f"location.search == '?{query}' && document.readyState == 'complete'", allows_errors=True)

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def capture(self):
        return self.call("Page.captureScreenshot")["data"]

    def errors(self):
        """With what its policy refused."""
        logged = [entry for entry in self.params_of("Log.entryAdded") if entry["entry"]["level"] == "error"]
        return logged + self.params_of("Runtime.exceptionThrown") + self.params_of("Runtime.consoleAPICalled")

    def requests(self):
        return [params["request"]["url"] for params in self.params_of("Network.requestWillBeSent")]

    def close_other_tabs(self):
        tabs = self.call("Target.getTargets")["targetInfos"]
        others = [tab for tab in tabs if tab["targetId"] != self.target and tab["url"].startswith("file:")]
        for tab in others:
            self.call("Target.closeTarget", targetId=tab["targetId"])
        return [tab["url"] for tab in others]

    def mouse(self, kind, point, **more):
        self.call("Input.dispatchMouseEvent", type=kind, x=point[0], y=point[1], **more)

    def click(self, point, count=1, button="left"):
        for number in range(1, count + 1):
            for kind in ("mousePressed", "mouseReleased"):
                self.mouse(kind, point, button=button, clickCount=number)

    def drag(self, start, end):
        self.mouse("mousePressed", start, button="left", clickCount=1)
        self.mouse("mouseMoved", end, button="left", buttons=1)
        self.mouse("mouseReleased", end, button="left", clickCount=1)

    def wheel(self, point, pixels):
        self.mouse("mouseWheel", point, deltaX=0, deltaY=pixels)

    def touch(self, starts, ends):
        moves = [] if starts == ends else [("touchMove", ends)]
        for kind, points in (("touchStart", starts), *moves, ("touchEnd", [])):
            fingers = [{"x": x, "y": y, "id": index} for index, (x, y) in enumerate(points)]
            self.call("Input.dispatchTouchEvent", type=kind, touchPoints=fingers)

    def press(self, key, *held):
        event = {"key": key, "modifiers": sum(MODIFIERS[name] for name in held)}
        text = key if len(key) == 1 and "Ctrl" not in held else {"Enter": "\r"}.get(key, "")
        self.call(
            "Input.dispatchKeyEvent", type="keyDown", text=text, windowsVirtualKeyCode=KEY_CODES.get(key, 0), **event
        )
        self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def type(self, text):
        self.call("Input.insertText", text=text)
