"""A report as its reader sees and works it."""

import json
import time

from browser import PATIENCE_SECONDS

SAME_FRAME = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Page:
    def __init__(self, browser, path, width=1280, height=720, address=""):
        self.browser = browser
        self.path = path
        browser.load(path, width, height, address)
        self.settle()

    def settle(self):
        self.browser.evaluate(SAME_FRAME)
        self.browser.wait_until("document.body?.ariaBusy == 'false'")

    def each(self, selector, function):
        return self.browser.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map({function})")

    def texts(self, selector):
        """Of those that are displayed, with each line break as a bar."""
        texts = self.each(selector, "e => e.checkVisibility() ? e.innerText ?? e.textContent : null")
        return ["|".join(filter(None, text.split("\n"))) for text in texts if text is not None]

    def text(self, selector):
        (text,) = self.texts(selector)
        return text

    def centre(self, selector, text=None):
        """Of the first match, or the first that starts with this text."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.browser.evaluate(f"""{{
            const element = {found}.find(e => e.textContent.startsWith({json.dumps(text or "")}));
            if (element instanceof HTMLElement) element.scrollIntoView({{block: "nearest"}});
            const box = element.getClientRects()[0];
            [box.x + box.width / 2, box.y + box.height / 2];
        }}""")

    def place_of(self, name, pane=0):
        return self.centre(f".pane:nth-child({pane + 1}) text", name)

    def click(self, selector, text=None):
        self.click_at(self.centre(selector, text))

    def click_at(self, point, count=1):
        self.browser.click(point, count)
        self.settle()

    def tap(self, point):
        self.browser.touch([point], [point])
        self.settle()

    def open_in_tab(self, point):
        """Middle-clicks a link, and returns what follows the "#" in the new tab."""
        self.browser.click(point, button="middle")
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (tabs := self.browser.close_other_tabs()):
            assert time.monotonic() < deadline, "no tab opens"
            self.settle()
        return "#" + tabs[0].split("#")[1]

    def back(self):
        self.browser.evaluate("new Promise(done => { onpopstate = () => done(); history.back() })")
        self.settle()

    def address(self):
        return self.browser.evaluate("location.hash")

    def bounds(self, selector):
        """The left, top, right and bottom of each match, to a tenth of a pixel."""
        boxes = self.each(
            selector, "e => (box => [box.left, box.top, box.right, box.bottom])(e.getBoundingClientRect())"
        )
        return [[round(side, 1) for side in box] for box in boxes]

    def press(self, key, *held):
        self.browser.press(key, *held)
        self.settle()

    def search(self, query):
        self.press("f", "Ctrl")
        self.browser.type(query)
        self.settle()
        return self.text("#list p")

    def ringed(self):
        """For each pane, the words on the boxes that have a ring and are in view."""
        return self.each(
            ".surface",
            """surface => [...surface.querySelectorAll(".ring")].flatMap(ring => {
                const [outer, view] = [ring, surface].map(e => e.getBoundingClientRect());
                const has = (a, b) => a.left <= b.left && b.right <= a.right && a.top <= b.top && b.bottom <= a.bottom;
                return [...surface.querySelectorAll("text")].filter(text => {
                    const box = text.getBoundingClientRect();
                    return has(outer, box) && has(view, box) && text.textContent.length > 1;
                }).map(text => text.textContent).slice(0, 2).join(" ");
            })""",
        )
