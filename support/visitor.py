"""A person at a browser."""

from contextlib import contextmanager
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
PATIENCE = 120_000  # milliseconds; a first job waits for its kernels to compile
DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 360, "height": 740}


@contextmanager
def launched(chromium):
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        yield browser
        browser.close()


class Visitor:
    def __init__(self, browser, server, token, viewport=DESKTOP):
        self.url, self.token = server.url, token
        self.errors, self.requests, self._foreseen = [], [], []
        self.page = browser.new_context(viewport=viewport).new_page()
        self.page.set_default_timeout(PATIENCE)
        self.page.on("console", self._log)
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.go(f"token={token}" if token else "/")
        expect(self.page.locator("h1")).to_be_visible()

    def _log(self, message):
        if message.type == "error" and not any(text in message.text for text in self._foreseen):
            self.errors.append(f"{message.text} {message.location['url']}")

    def foresee(self, *texts):
        """Chromium logs every refused or failed request, even one that a test brings about."""
        self._foreseen += texts

    def go(self, address):
        self.page.goto(f"{self.url}/#{address}")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def follow(self, name):
        self.page.get_by_role("link", name=name).first.click()

    def unfold(self, title):
        self.page.locator("summary", has_text=title).first.click()

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def sees(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()

    def drop(self, *paths):
        """Drag files or folders from the desktop onto the zone for counts."""
        box = self.page.locator(".drop-zone").first.bounding_box()
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        drag = {"x": box["x"] + 20, "y": box["y"] + 20, "data": data}
        devtools = self.page.context.new_cdp_session(self.page)
        for step in ("dragEnter", "dragOver", "drop"):
            devtools.send("Input.dispatchDragEvent", {"type": step, **drag})
        expect(self.page.locator(".chosen li").first).to_be_visible()

    def choose(self, *paths):
        self.field("Choose count files").set_input_files(paths)

    def error_at(self, path):
        return self.page.locator(f"[data-path='{path}'] .error-text:not(:empty)")

    def set_replicates(self, replicates):
        self.unfold("Replicates and seed")
        self.field("Replicates").fill(str(replicates))

    def run(self):
        """Submit the form, wait for the finished job's charts, and return its id."""
        self.press("Run the study")
        self.wait_for_results()
        return self.page.url.rpartition("/")[2]

    def wait_for_results(self):
        expect(self.page.locator("header .badge")).to_have_text("Finished")
        expect(self.page.get_by_role("heading", name="The answer", exact=True)).to_be_visible()
        expect(self.page.locator(".advice .loading")).to_be_hidden()
        expect(self.plot("Spread of the")).to_be_visible()

    def headline(self):
        return " ".join(self.page.locator(".headline").inner_text().split())

    def plot(self, title):
        return self.page.get_by_role("img", name=title).locator("canvas")

    def filter(self, title):
        return self.page.get_by_role("group", name="Filters").get_by_label(title, exact=True)

    def column(self, title, table="pipelines"):
        """The cells under a title, in one of the server's tables."""
        before = f"count(../../../thead/tr/th[. = '{title}']/preceding-sibling::th)"
        return self.page.locator(
            f"//*[@data-name='{table}']//tbody/tr/*[position() = {before} + 1]"
        )

    def download(self, button):
        with self.page.expect_download() as download:
            self.press(button)
        return download.value

    def report_text(self):
        pages = PdfReader(Path(self.download("Download the PDF report").path())).pages
        return " ".join(" ".join(page.extract_text() for page in pages).split())

    def check_page(self):
        """No serious axe-core finding, and nothing wider than the window."""
        violations = Axe().run(self.page).response["violations"]
        serious = [each for each in violations if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
