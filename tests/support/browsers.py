"""Real Chromium and Firefox, driven through WebDriver. Neither may reach a network."""

import contextlib
import os
import subprocess
import tarfile
from collections.abc import Iterator
from functools import cache

from selenium import webdriver
from selenium.webdriver.remote.webdriver import WebDriver

from tests.support.programs import debian_program, program, unavailable
from tools import conda

AXE = "4.12.1"
_QUIET_CHROMIUM = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


def _chromium() -> WebDriver:
    options = webdriver.ChromeOptions()
    options.binary_location = str(debian_program("chromium"))
    # Chromium refuses to start its sandbox as root.
    for argument in _QUIET_CHROMIUM + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(argument)
    options.enable_bidi = True
    return webdriver.Chrome(options, webdriver.ChromeService(str(debian_program("chromedriver", "chromium-driver"))))


def _firefox() -> WebDriver:
    options = webdriver.FirefoxOptions()
    options.binary_location = str(debian_program("firefox-esr"))
    for argument in ("--headless", "--offline"):
        options.add_argument(argument)
    options.set_preference("network.dns.disabled", True)
    options.enable_bidi = True
    return webdriver.Firefox(options, webdriver.FirefoxService(str(program("geckodriver", "geckodriver=0.37.1"))))


BROWSERS = {"chromium": _chromium, "firefox": _firefox}


@contextlib.contextmanager
def run_browser(name: str) -> Iterator[WebDriver]:
    with BROWSERS[name]() as driver:
        yield driver


def resize(driver: WebDriver, width: int, height: int) -> None:
    """A window cannot be as narrow as a phone, but its viewport can."""
    driver.browsing_context.set_viewport(
        context=driver.current_window_handle, viewport={"width": width, "height": height}
    )


@cache
def axe_script() -> str:
    """The accessibility checker axe-core, from npm."""
    archive = conda.CACHE / f"axe-core-{AXE}.tgz"
    with conda.locked(conda.CACHE / "axe.lock"):
        if not archive.exists():
            command = [debian_program("npm"), "pack", "--ignore-scripts", f"axe-core@{AXE}"]
            done = subprocess.run(command, cwd=conda.CACHE, env=conda.ENVIRON, capture_output=True, text=True)
            if done.returncode:
                unavailable(f"cannot download axe-core: {done.stderr.strip()}")
    with tarfile.open(archive) as tar:
        return tar.extractfile("package/axe.min.js").read().decode()
