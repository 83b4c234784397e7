"""The dashboard in Chromium. Screenshots stay in pytest's temporary folder (see `--basetemp`)."""

import os
import shutil
import threading

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from werkzeug.serving import make_server

from bot.settings import Settings
from bot.web.app import create_app
from tests.redis_process import eventually
from tests.web.stores import fill

pytestmark = pytest.mark.full

FLAGS = (
    "headless disable-gpu disable-quic no-first-run disable-background-networking "
    "disable-component-update disable-sync"
)


@pytest.fixture(scope="module")
def site(redis_process):
    app = create_app(Settings(evo_admin_token="a-long-admin-token"), redis_process.client, lambda *_: [])
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()


@pytest.fixture(scope="module")
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or shutil.which("google-chrome")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in FLAGS.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        driver.implicitly_wait(10)
        yield driver


@pytest.fixture
def browser(chromium, site):
    chromium.execute_cdp_cmd("Network.clearBrowserCookies", {})
    chromium.get(f"{site}/dashboard")
    chromium.find_element(By.NAME, "token").send_keys("a-long-admin-token\n")
    chromium.find_element(By.ID, "jobs")
    chromium.get_log("browser")
    return chromium


def resize(browser, width, height):
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


def test_an_admin_finds_a_gene_and_signs_out(browser, redis, tmp_path):
    fill(tmp_path, redis)
    browser.refresh()
    assert browser.find_element(By.CSS_SELECTOR, "#chart polyline").size["width"] > 200
    browser.find_element(By.LINK_TEXT, "acme/shop").click()
    browser.find_element(By.NAME, "q").send_keys("getargspec\n")
    eventually(lambda: "q=getargspec" in browser.current_url)
    browser.find_element(By.CSS_SELECTOR, "#genes td a").click()
    assert "getfullargspec" in browser.find_element(By.ID, "rules").text
    browser.find_element(By.XPATH, "//button[.='Sign out']").click()
    assert browser.find_element(By.NAME, "token").is_displayed()


@pytest.mark.parametrize("width", [1280, 360])
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_page_fits_follows_the_theme_and_loads_nothing_else(
    browser, site, redis, tmp_path, scheme, width
):
    theme = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", theme)

    def look(name, path):
        resize(browser, width, 700)
        browser.get(site + path)
        wide, tall, resources, background = browser.execute_script(
            "const page = document.documentElement;"
            "return [page.scrollWidth - page.clientWidth, page.scrollHeight,"
            " performance.getEntriesByType('resource').length,"
            " getComputedStyle(document.body).backgroundColor]"
        )
        resize(browser, width, tall)
        browser.save_screenshot(tmp_path / f"{name}-{scheme}-{width}.png")
        assert (wide, resources) == (0, 0), name
        assert (int(background[4:].split(",")[0]) < 128) == (scheme == "dark")

    look("empty", "/dashboard")
    gene = fill(tmp_path, redis)
    look("full", "/dashboard")
    look("repository", "/dashboard/repositories/1?days=30")
    look("gene", gene)
    assert browser.get_log("browser") == []
    browser.delete_all_cookies()
    look("sign-in", "/dashboard")
