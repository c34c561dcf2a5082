"""What the tests ask of a headless browser. It gets the events that a mouse, a finger and a keyboard make."""

import abc
import base64
import time

PATIENCE_SECONDS = 120


class Browser(abc.ABC):
    """Speaks a protocol of numbered commands, between whose answers come events."""

    def __init__(self):
        self.last_id = 0
        self.events = []

    def call(self, method, **params):
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        while (message := self.receive()).get("id") != self.last_id:
            self.events.append(message)
        assert "error" not in message, message
        return message["result"]

    def params_of(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def wait_until(self, condition, allows_errors=False):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.evaluate(condition):
            assert allows_errors or not self.errors()
            assert time.monotonic() < deadline, condition
            time.sleep(0.01)

    def load(self, path, width, height, address=""):
        self.resize(width, height)
        self.events.clear()
        # With a new query the page is loaded anew, even where only the address after "#" differs.
        self.navigate(f"{path.as_uri()}?{self.last_id}{address}")

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.capture()))

    @abc.abstractmethod
    def close(self): ...

    @abc.abstractmethod
    def send(self, request): ...

    @abc.abstractmethod
    def receive(self): ...

    @abc.abstractmethod
    def evaluate(self, expression):
        """Its value, once a promise has settled."""

    @abc.abstractmethod
    def navigate(self, url):
        """Returns when the page has loaded."""

    @abc.abstractmethod
    def resize(self, width, height): ...

    @abc.abstractmethod
    def capture(self):
        """A PNG in Base64."""

    @abc.abstractmethod
    def errors(self):
        """What the page threw or logged."""

    @abc.abstractmethod
    def requests(self): ...

    @abc.abstractmethod
    def close_other_tabs(self):
        """Returns the addresses of those that have loaded a file."""

    @abc.abstractmethod
    def click(self, point, count=1, button="left"): ...

    @abc.abstractmethod
    def drag(self, start, end): ...

    @abc.abstractmethod
    def wheel(self, point, pixels): ...

    @abc.abstractmethod
    def touch(self, starts, ends):
        """Each finger goes from its start to its end. One that stays there taps."""

    @abc.abstractmethod
    def press(self, key, *held): ...

    @abc.abstractmethod
    def type(self, text): ...
