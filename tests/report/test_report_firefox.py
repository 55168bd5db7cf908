"""Opening and searching in Firefox. Playwright drives only its own build of it, so these use Selenium."""

import shutil

import pytest
from reports import OLDEST, SEARCHES, keep_a_log
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

FIREFOX, DRIVER = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
pytestmark = [
    pytest.mark.browser,
    pytest.mark.skipif(not (FIREFOX and DRIVER), reason="needs Firefox and geckodriver on PATH"),
]


@pytest.fixture
def firefox(repo):
    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    options.add_argument("-headless")
    # Given both programs, Selenium looks for nothing and downloads nothing.
    with webdriver.Firefox(options, webdriver.FirefoxService(DRIVER, env=repo.env)) as driver:
        yield driver


def test_searching_reading_and_going_back(repo, firefox):
    firefox.get(keep_a_log(repo).as_uri())

    def one(selector):
        return firefox.find_element("css selector", selector)

    def shows(selector, words):
        script = "return document.querySelector(arguments[0])?.textContent ?? ''"
        WebDriverWait(firefox, 60).until(lambda _: words in firefox.execute_script(script, selector), words)

    shows("#results", "Postgres")
    for typed, title, match in SEARCHES:
        one("#query").clear()
        one("#query").send_keys(typed)
        shows("#results a", title)
        shows("#results mark", match)

    one("#query").send_keys(Keys.ENTER)
    shows("dialog h2", OLDEST)
    firefox.execute_script("document.querySelector('article').scrollTop = 1e6")
    position = one("article").get_property("scrollTop")
    firefox.find_element("link text", "the queue").click()
    shows("dialog h2", "Redis")
    firefox.back()
    shows("dialog h2", OLDEST)
    assert one("article").get_property("scrollTop") == position > 1000

    firefox.find_element("link text", "a lost one").click()
    shows("dialog h2", "This record is gone")
    firefox.back()
    shows("dialog h2", OLDEST)
    firefox.find_element("partial link text", "ADR-32").click()
    shows("dialog h2", "ADR-32 Queue jobs in Postgres")
    firefox.refresh()
    shows("dialog dl", "ADR-33")
    one("#close").click()
    one(".offer button").click()
    shows(".offer button", "Copied")
