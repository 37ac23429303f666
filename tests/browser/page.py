"""Drives a preview in a headless Chromium, as a user would."""
import base64
import contextlib
import io
import pathlib
import subprocess
import time
from collections.abc import Callable, Iterator

from PIL import Image
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.select import Select


def open_browser(downloads: pathlib.Path) -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    for flag in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=900,700",
                 "--no-proxy-server", "--disable-background-networking", "--disable-component-update",
                 "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"):
        options.add_argument(flag)
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)


def wait_for(holds: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.02)


class Page:
    def __init__(self, browser: webdriver.Chrome) -> None:
        self.browser = browser

    def __getitem__(self, name: str) -> WebElement:
        return self.browser.find_element(By.ID, name)

    def state(self) -> str:
        return str(self.browser.execute_script("return document.body.dataset.state"))

    def settle(self, state: str = "ready") -> None:
        wait_for(lambda: self.state() in ("ready", "failed"), "the picture")
        assert self.state() == state, self["message"].text

    def value(self, key: str) -> str:
        return str(self[f"option-{key}"].get_property("value"))

    def enter(self, key: str, text: str) -> None:
        self.browser.execute_script("Object.assign(arguments[0].closest('details') ?? {}, {open: true})",
                                    self[f"option-{key}"])
        self[f"option-{key}"].send_keys(Keys.CONTROL, "a", Keys.NULL, text, Keys.TAB)

    def beside(self, key: str, selector: str) -> list[WebElement]:
        """Finds elements in the row of an option."""
        row = self[f"option-{key}"].find_element(By.XPATH, "ancestor::div[contains(@class, 'control')]")
        return row.find_elements(By.CSS_SELECTOR, selector)

    def scale(self) -> str:
        """The override that renders the picture at the window's size."""
        return f"scale={self.browser.execute_script('return scene.scale')}"

    def pull(self, element: WebElement, right: int, down: int) -> None:
        ActionChains(self.browser, duration=20).drag_and_drop_by_offset(element, right, down).perform()

    def choose(self, name: str, value: str) -> None:
        Select(self[name]).select_by_value(value)

    def drag(self, right: int, down: int) -> None:
        self.pull(self["screen"], right, down)

    def click(self, name: str, right: int, down: int) -> None:
        ActionChains(self.browser, duration=0).move_to_element_with_offset(self[name], right, down).click().perform()

    def wheel(self, doublings: int, right: int = 0, down: int = 0) -> None:
        """The place is given in pixels from the middle of the picture."""
        actions = ActionChains(self.browser, duration=0)
        for left in range(abs(doublings), 0, -2):
            pixels = 240 * min(left, 2) * (-1 if doublings > 0 else 1)
            actions.scroll_from_origin(ScrollOrigin.from_element(self["screen"], right, down), 0, pixels)
        actions.perform()

    def picture(self) -> Image.Image:
        address = self.browser.execute_script("return arguments[0].toDataURL()", self["picture"])
        return Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGB")

    def copied(self) -> str:
        self.browser.execute_cdp_cmd("Browser.grantPermissions",
                                     {"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]})
        self["copy"].click()
        wait_for(lambda: self["status"].text == "Copied", "the clipboard")
        return str(self.browser.execute_async_script("navigator.clipboard.readText().then(arguments[0])"))


@contextlib.contextmanager
def preview(browser: webdriver.Chrome, *words: str) -> Iterator[Page]:
    with subprocess.Popen(["gridloom", "preview", *words], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            browser.get(server.stdout.readline())
            page = Page(browser)
            page.settle()
            yield page
            faults = [entry for entry in browser.get_log("browser") if entry["source"] != "network"]
            assert not faults, faults
        finally:
            browser.get("about:blank")
            server.terminate()
    assert server.returncode == 0
