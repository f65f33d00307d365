"""A real browser, for the tests and benchmarks of the page: Chromium, or Firefox if CULLBRIDGE_TEST_BROWSER says so."""

import os
import shutil
from contextlib import contextmanager

from tests.support import needs

# Without these, Chromium calls its maker in the background.
FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
FIREFOX = os.environ.get("CULLBRIDGE_TEST_BROWSER") == "firefox"
LAPTOP = {"viewport": {"width": 1440, "height": 900}}
TABLET = {"viewport": {"width": 820, "height": 1180}, "has_touch": True, "is_mobile": True}


@contextmanager
def chromium():
    program = needs.program("chromium")
    with needs.module("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=FLAGS)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def firefox():
    """The system's own Firefox, through WebDriver BiDi. From 1.65 on, Playwright sends a command that it lacks."""
    program = shutil.which("firefox") or needs.program("firefox-esr")
    with needs.module("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.firefox.launch(channel="moz-firefox", executable_path=program)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def opened(browser, address, device=LAPTOP):
    """A page in a new profile. A script error, a breach of its policy or a request to another origin fails."""
    origin, faults = "/".join(address.split("/")[:3]) + "/", []
    with browser.new_context(**device) as context:
        context.on("weberror", lambda fault: faults.append(f"{fault.error.message}\n{fault.error.stack}"))
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        context.on("request", lambda sent: sent.url.removeprefix("blob:").startswith(origin) or faults.append(sent.url))
        page = context.new_page()
        page.goto(address)
        yield page
    assert not faults, faults
