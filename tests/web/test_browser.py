"""The dashboard in Chromium. Screenshots stay in pytest's temporary folder (see `--basetemp`)."""

import os
import re
import shutil
import threading
from contextlib import contextmanager

import httpx
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from werkzeug.middleware.http_proxy import ProxyMiddleware
from werkzeug.serving import make_server

from bot.kernel.memory.tally import OUTCOMES
from bot.playground import harness, samples
from bot.settings import Settings
from bot.web import setup
from bot.web.app import create_app
from tests.e2e.story import answer, knowing, offered
from tests.redis_process import eventually
from tests.web.stores import fill

pytestmark = pytest.mark.full

TOKEN = "a-long-admin-token"
FLAGS = (
    "headless disable-gpu disable-quic no-first-run disable-background-networking "
    "disable-component-update disable-sync"
)


@contextmanager
def serving(app, **options):
    server = make_server("127.0.0.1", 0, app, threaded=True, **options)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()


@pytest.fixture(scope="module")
def site(redis_process):
    with serving(create_app(Settings(evo_admin_token=TOKEN), redis_process.client, lambda *_: [])) as server:
        yield f"http://127.0.0.1:{server.port}"


@pytest.fixture(scope="module")
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or shutil.which("google-chrome")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    options.accept_insecure_certs = True
    for flag in FLAGS.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        driver.implicitly_wait(10)
        yield driver


def sign_in(chromium, site):
    chromium.execute_cdp_cmd("Network.clearBrowserCookies", {})
    chromium.get(site)
    chromium.find_element(By.NAME, "token").send_keys(f"{TOKEN}\n")
    chromium.find_element(By.ID, "jobs")


@pytest.fixture
def browser(chromium, site, redis):
    sign_in(chromium, site)
    chromium.get_log("browser")
    return chromium


def resize(browser, width, height):
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


def test_an_admin_finds_a_gene_and_signs_out(browser, redis, tmp_path):
    fill(tmp_path, redis)
    browser.refresh()
    assert browser.find_element(By.CSS_SELECTOR, "#chart rect.series-1").is_displayed()
    browser.find_element(By.LINK_TEXT, "acme/shop").click()
    browser.find_element(By.NAME, "q").send_keys("getargspec\n")
    eventually(lambda: "q=getargspec" in browser.current_url)
    browser.find_element(By.CSS_SELECTOR, "#genes td a").click()
    assert "getfullargspec" in browser.find_element(By.ID, "rules").text
    browser.find_element(By.XPATH, "//button[.='Sign out']").click()
    assert browser.find_element(By.NAME, "token").is_displayed()


def test_every_page_fits_follows_the_theme_and_loads_nothing_else(browser, site, redis, tmp_path):
    def look(name, path, heading, visible="h1"):
        browser.get(site + path)
        assert heading in browser.find_element(By.TAG_NAME, "h1").text
        for scheme, width in (("light", 1280), ("dark", 1280), ("light", 660), ("light", 360), ("dark", 360)):
            theme = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
            browser.execute_cdp_cmd("Emulation.setEmulatedMedia", theme)
            resize(browser, width, 700)
            wide, tall, resources, background = browser.execute_script(
                "const page = document.documentElement;"
                "const boxes = [page, ...document.querySelectorAll('.card')];"
                "return [Math.max(...boxes.map(box => box.scrollWidth - box.clientWidth)), page.scrollHeight,"
                " performance.getEntriesByType('resource').length,"
                " getComputedStyle(document.body).backgroundColor]"
            )
            resize(browser, width, tall)
            browser.save_screenshot(tmp_path / f"{name}-{scheme}-{width}.png")
            assert (wide, resources) == (0, 0), (name, width)
            assert (int(background[4:].split(",")[0]) < 128) == (scheme == "dark")
            assert browser.find_element(By.CSS_SELECTOR, visible).is_displayed()

    look("empty", "/dashboard", "Overview", "#welcome")
    gene = fill(tmp_path, redis)
    look("full", "/dashboard", "Overview", "#recurring li")
    look("repository", "/dashboard/repositories/3?days=90", "acme/docs", "#cases a[href*='/pull/']")
    look("gene", gene, "assertEquals")
    assert browser.get_log("browser") == []
    browser.delete_all_cookies()
    look("sign-in", "/dashboard", "Sign in")


def test_behind_a_tls_proxy_setup_and_sign_in_stay_on_the_public_address(chromium, redis, tmp_path):
    """Like nginx by default, this proxy hides the scheme and the host that the browser used."""
    with serving(None, ssl_context="adhoc") as proxy:
        public = f"https://localhost:{proxy.port}"
        settings = Settings(evo_admin_token=TOKEN, evo_public_url=public, evo_home=tmp_path / "home")
        with serving(create_app(settings, redis, lambda *_: [], [setup.blueprint(settings, "once")])) as evo:
            target = {"target": f"http://127.0.0.1:{evo.port}/"}
            proxy.app = ProxyMiddleware(None, {})
            proxy.app.targets = {"/": ProxyMiddleware(None, {"/evo": target}).targets["/evo/"]}
            chromium.get(f"{public}/setup?token=once")
            webhook = chromium.find_element(By.NAME, "webhook")
            assert webhook.get_attribute("value") == f"{public}/webhook"
            webhook.clear()
            webhook.send_keys("https://relay.example/webhook\n")
            assert f"{public}/setup/done" in chromium.find_element(By.NAME, "manifest").get_attribute("value")
            chromium.save_screenshot(tmp_path / "review.png")
            fill(tmp_path, redis)
            sign_in(chromium, f"{public}/dashboard")
            assert chromium.get_cookie("evo_session")["secure"]
            chromium.find_element(By.LINK_TEXT, "acme/shop").click()
            chromium.find_element(By.XPATH, "//button[.='Sign out']").click()
            chromium.find_element(By.NAME, "token")
            assert chromium.current_url == f"{public}/dashboard"


def make_history(playground):
    """Eleven failures, of which Evo fixes two for good."""

    def broken(branch, text):
        shop.commit({f"test_{branch}.py": text}, "Add a test", branch=branch)
        return shop.open_pull(branch, "Add a test")

    shop = knowing(playground)
    _, fix = offered(playground, shop, branch="fixed")
    shop.merge(fix)
    retried, _ = offered(playground, shop, branch="retried")
    answer(playground, shop, retried, "/evo retry")
    answer(playground, shop, retried, "/evo apply")
    _, fix = offered(playground, shop, branch="reverted")
    shop.merge(fix)
    playground.settle()
    _, fix = offered(playground, shop, branch="rejected")
    shop.close(fix)
    shop.commit(samples.BROKEN, "Take the fix back", branch="reverted")  # It is red again: a new failure.
    playground.settle()
    pushed = shop.head("evolution")
    unknown = [broken(f"unknown{n}", "raise KeyError('price')\n") for n in range(4)]
    full, flaky = (shop.commit({f"{name}.txt": ""}, "Add notes", branch=name) for name in ("full", "flaky"))
    shop.report_check(full, "build", "failure", summary="OSError: [Errno 28] No space left on device")
    shop.report_check(flaky, "browser", "failure", summary="AssertionError: the button is hidden")
    playground.settle()
    assert shop.head("evolution") == pushed
    shop.report_check(flaky, "browser", "success")
    shop.commit({"more.txt": ""}, "Push while it is red", branch="unknown0")
    shop.commit({"test_unknown1.py": ""}, "Mend the test", branch="unknown1")
    shop.close(unknown[2])
    playground.settle()
    return shop


def test_a_known_history_gives_exactly_its_numbers_everywhere(chromium, tmp_path):
    known = {"evo": 2, "people": 1, "unfixable": 2, "reverted": 1, "closed": 1, "open": 4}
    outcomes = dict.fromkeys(OUTCOMES, 0) | known

    def figures():
        sign_in(chromium, playground.evo.url)
        resize(chromium, 1280, 2400)
        chromium.save_screenshot(tmp_path / "history.png")
        names = (*outcomes, "seen", "rejected")
        return {
            name: int(chromium.find_element(By.CSS_SELECTOR, f"#{name} dd").text.split()[0]) for name in names
        }

    with harness.playground({"EVO_ADMIN_TOKEN": TOKEN}) as playground:
        shop = make_history(playground)
        assert figures() == outcomes | {"seen": 11, "rejected": 1}
        assert "18% of failures" in chromium.find_element(By.ID, "evo").text
        recurring = chromium.find_element(By.ID, "recurring").text
        assert re.search(r"KeyError: 'price'.*knows no fix.*4 times", recurring, re.DOTALL)

        assert re.search(r"(?s)'Mapping'.*(Someone undid this fix|A person rejected).*KeyError", recurring)

        bearer = {"Authorization": f"Bearer {TOKEN}"}
        metrics = httpx.get(f"{playground.evo.url}/metrics", headers=bearer, trust_env=False).text
        assert {k: int(n) for k, n in re.findall(r'evo_failures{outcome="(\w+)"} (\d+)', metrics)} == outcomes
        assert 'evo_time_to_green_seconds_count{source="replay"} 4.0' in metrics
        assert "evo_failures_rejected 1.0" in metrics

        playground.evo.sweep()
        playground.settle()
        rows = dict(re.findall(r"^\| (.+?) \| (\d+) \|$", shop.read("README.md", "evolution"), re.MULTILINE))
        assert {name: int(rows[label]) for name, label in OUTCOMES.items()} == outcomes
        assert (rows["Failures seen"], rows["Failures whose fix a person rejected"]) == ("11", "1")

        shop.commit({".github/evo.yml": "protcted_paths: [a]\n"}, "Protect a folder")
        playground.settle()
        playground.evo.redis.flushall()
        playground.wait(lambda: playground.evo.redis.keys("*:figures"), "the sweep that follows a wipe")
        assert figures() == outcomes | {"seen": 11, "rejected": 1}
        assert re.search("(?s)stopped in.*protcted_paths", chromium.find_element(By.ID, "needs-person").text)
        assert not [line for line in playground.evo.log if "traceback" in line]
