"""What the tests do in a page, whichever browser shows it."""

import json

PATIENCE_SECONDS = 60


class Browser:
    """One tab. A subclass has `open`, `value`, `press`, `type`, `problems`, `requested`, `screenshot` and `close`."""

    def each(self, selector, attribute="textContent"):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(node => node.{attribute})")

    def click(self, selector):
        assert self.each(selector, "click()"), f"nothing matches {selector}"

    def _navigate(self, action):
        self.value(f"new Promise(done => {{ addEventListener('hashchange', () => done()); {action} }})")

    def follow(self, selector):
        """Click a link, and wait for the page to act on it."""
        self._navigate(f"document.querySelector({json.dumps(selector)}).click()")

    def back(self):
        self._navigate("history.back()")

    def section(self, name):
        self.follow(f"nav a[href^='#{name}']")

    @property
    def address(self):
        return self.value("location.hash")

    def choose(self, name, value):
        self.each(f"#{name}", f"value = {json.dumps(value)}")
        assert self.each(f"#{name}", "value") == [value]
        self.each(f"#{name}", "dispatchEvent(new Event('change'))")

    def search(self, text):
        self.press("/")
        self.each("#query", "select()")
        self.type(text)

    def listed(self):
        """The ids of the rows in the section that is shown."""
        return self.each("section:not([hidden]) summary", "dataset.id")
