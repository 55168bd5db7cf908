"""The report in a real browser."""

import shutil
from pathlib import Path

import pytest
from lessons import LOCKED, WEBHOOK, WEBHOOK_PATH
from playwright.sync_api import expect, sync_playwright
from reports import MARKUP_PATH, MARKUP_TITLE, OLDEST, SEARCHES, keep_a_log, offered, on, tell_story
from sandbox import Sandbox

pytestmark = pytest.mark.browser
expect.set_options(timeout=20_000)
# The buttons and chart labels that lie over other text, or off the screen.
COLLISIONS = """selector => {
  const holder = document.querySelector(selector), texts = [], found = [];
  for (const walker = document.createTreeWalker(holder, NodeFilter.SHOW_TEXT); walker.nextNode(); ) {
    const node = walker.currentNode, range = new Range();
    range.selectNode(node);
    if (node.data.trim() && node.parentElement.checkVisibility())
      texts.push(...[...range.getClientRects()].map(box => [node, box]));
  }
  for (const each of holder.querySelectorAll("button, svg text")) {
    const a = each.getBoundingClientRect();
    if (a.left < 0 || a.right > innerWidth) found.push([each.textContent, "off the screen"]);
    for (const [node, b] of texts)
      if (!each.contains(node) && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)
        found.push([each.textContent, node.data]);
  }
  return found;
}"""


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "The browser tests need Chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    repo = Sandbox.create(tmp_path_factory.mktemp("story"))
    repo.write("docs/solutions/.gitkeep", "")
    return Path(tell_story(repo).json("report")["path"])


@pytest.fixture
def visit(browser):
    """Opens a page offline, and insists that it complained of nothing and asked for nothing but itself."""
    requests, complaints, contexts = [], [], []

    def opened(path, **options):
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.goto(path.as_uri())
        expect(page.locator("#results a").first).to_be_visible()
        return page

    yield opened
    for context in contexts:
        context.close()
    assert (requests, complaints) == ([], [])


@pytest.mark.parametrize("without_policy", [False, True])
def test_a_lesson_full_of_markup_stays_text(story, visit, without_policy):
    page = visit(story, bypass_csp=without_policy)

    page.locator("#query").fill("vec<quokka>")
    page.locator("#results a").click()

    reader = page.get_by_role("dialog")
    expect(reader.locator("h2")).to_have_text(MARKUP_TITLE)
    for words in (MARKUP_PATH, "<script>window.ran = 4</script>", "<svg onload=", "[image: a tracker]"):
        expect(reader).to_contain_text(words)
    expect(reader.locator("a")).to_have_text(["[image: a badge]", "the neighbour"])
    expect(reader.locator("a").first).to_have_attribute("rel", "noopener noreferrer")
    assert page.locator("img, iframe, body style, body meta, [onerror], [onload]").count() == 0
    assert page.evaluate("window.ran") is None

    reader.get_by_text("the neighbour").click()
    expect(reader.locator("h2")).to_have_text(WEBHOOK["title"])
    page.go_back()
    page.reload()
    expect(reader.locator("h2")).to_have_text(MARKUP_TITLE)


def test_the_policy_stops_a_script_that_got_in(story, browser, tmp_path):
    tampered = tmp_path / "report.html"
    tampered.write_bytes(story.read_bytes().replace(b"<main>", b"<main><script>window.ran = 1</script>"))

    with browser.new_page() as page:
        page.goto(tampered.as_uri())

        assert page.evaluate("window.ran") is None and page.locator("main > script").count() == 1


def test_searching_and_reading_by_keyboard(story, visit):
    page = visit(story)
    found = page.locator("#results a")

    page.keyboard.press("/")
    page.keyboard.type("operationalerror LOCKED")
    page.keyboard.press("ArrowDown")

    expect(found).to_have_text([LOCKED["title"]])
    expect(found).to_be_focused()
    expect(found).to_have_css("outline-style", "solid")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text(LOCKED["fix"])
    page.keyboard.press("Escape")
    expect(found).to_be_focused()
    expect(page).to_have_url(story.as_uri())

    page.keyboard.press("/")
    page.keyboard.type("a/(b")
    expect(page.locator("#query")).to_have_value("a/(b")
    expect(page.locator("#results")).to_contain_text("No record has")
    page.keyboard.press("Escape")
    page.get_by_role("radio", name="decisions").check()
    expect(found).to_have_text(
        ["ADR-3 Queue jobs in Postgres", "ADR-1 Run jobs from cron", "ADR-2 Queue jobs in Redis"]
    )


def test_search_shows_where_it_matched_and_back_keeps_the_place(repo, visit):
    page = visit(keep_a_log(repo), viewport={"width": 800, "height": 500})
    title, article = page.locator("dialog h2"), page.locator("article")

    for typed, first, match in SEARCHES:
        page.locator("#query").fill(typed)
        expect(page.locator("#results a").first).to_contain_text(first)
        expect(page.locator("#results mark").first).to_have_text(match)
        expect(page.locator("#results")).not_to_contain_text("ADR-320")
    expect(page.locator("#results a")).to_have_count(1)
    page.evaluate("scrollTo(0, 100)")
    behind = page.evaluate("scrollY")
    page.keyboard.press("Enter")
    expect(article.locator("mark")).to_be_in_viewport()

    for words, leads_to in {"the queue": "Redis", "a lost one": "is gone", "a moved one": "is gone"}.items():
        article.get_by_text(words).scroll_into_view_if_needed()
        position = article.evaluate("article => article.scrollTop")
        article.get_by_text(words).click()
        expect(title).to_contain_text(leads_to)
        assert article.get_by_role("link", name="Postgres").count() == (words != "a lost one")
        page.go_back()
        expect(title).to_contain_text(OLDEST)
        assert article.evaluate("article => article.scrollTop") == position > 1000
    page.go_back()
    expect(article).to_be_hidden()
    assert page.evaluate("scrollY") == behind > 0


def test_following_a_superseded_decision_ends_at_the_live_one(repo, visit):
    page = visit(keep_a_log(repo))
    title = page.locator("dialog h2")

    def beside(label):
        return page.locator(f"dt:text-is('{label}') + dd a")

    page.locator("#decisions").get_by_text(OLDEST).click()
    expect(title).to_have_text(f"ADR-1 {OLDEST}")
    expect(beside("In force now")).to_have_text("ADR-32 Queue jobs in Postgres")
    for following in ("ADR-2 Queue jobs in Redis", "ADR-32 Queue jobs in Postgres"):
        beside("Replaced by").click()
        expect(title).to_have_text(following)

    expect(beside("Replaced by")).to_have_count(0)
    expect(beside("Replaces")).to_contain_text("ADR-2")
    expect(beside("Amended by")).to_contain_text("ADR-33")
    expect(page.get_by_role("dialog").get_by_role("checkbox", checked=True)).to_have_count(1)
    expect(page.get_by_role("link", name="https://docs.invalid/jobs")).to_be_visible()
    page.goto(page.url.replace("0032-", "0031-"))
    expect(title).to_have_text("This record is gone")
    expect(beside("Similar name")).to_contain_text("ADR-32")


def test_each_button_copies_its_whole_command(story, visit):
    page = visit(story, permissions=["clipboard-read", "clipboard-write"])
    copied = []

    for button in page.locator(".offer button").all():
        button.click()
        expect(button).to_have_text("Copied")
        copied.append(page.evaluate("navigator.clipboard.readText()"))

    assert copied[1:] and copied == offered(story.read_text(encoding="utf-8"))
    page.evaluate("delete Navigator.prototype.clipboard")  # as over plain http
    button.click()
    expect(button).to_have_text("Selected")
    assert page.evaluate("String(getSelection())").strip() == copied[-1]


def test_a_search_finds_what_has_stopped(story, visit):
    page = visit(story)

    page.locator("#query").fill("stopped")

    expect(page.locator("#results a")).to_have_text([WEBHOOK["title"]])


@pytest.fixture(scope="module")
def years(module_repo):
    """Three years on one axis, with promotions a day apart."""
    module_repo.store(WEBHOOK, KB_NOW="2024-01-04T10:00:00Z")
    for day, rung in (("02-26", "rule"), ("02-27", "boot")):
        module_repo.kb("promote", WEBHOOK_PATH, "--to", rung, "--yes", **on(day))
    guard = ("--type", "forbid", "--pattern", "json", "--bad", "request.json", "--good", "request.body")
    module_repo.kb("add", "guard", "Verify the raw body", "--lesson", WEBHOOK_PATH, "--path", "src/**", *guard)
    return Path(module_repo.json("report")["path"])


@pytest.mark.parametrize(
    ("width", "scheme", "ground"), [(320, "light", "rgb(247, 246, 243)"), (390, "dark", "rgb(20, 21, 23)")]
)
def test_it_fits_a_phone_in_light_and_dark(story, years, visit, width, scheme, ground):
    for path in (years, story):
        page = visit(path, color_scheme=scheme, viewport={"width": width, "height": 640})

        expect(page.locator("body")).to_have_css("background-color", ground)
        expect(page.locator("h1")).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") == width
        ticks = page.locator(".axis").first.locator(".tick:visible")
        assert ticks.count() >= 2 and all(each.bounding_box()["height"] >= 12 for each in ticks.all())
        assert page.locator("#query").bounding_box()["width"] > 240
        assert page.evaluate(COLLISIONS, "main") == []
    page.locator("#repeats").get_by_role("link", name="window.ran").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    assert page.locator("article").evaluate("article => article.scrollWidth") <= width
    assert page.evaluate(COLLISIONS, "dialog") == []


def test_thousands_of_records_are_searched_but_not_all_drawn(repo, visit):
    for n in range(2000):
        repo.write(f"docs/solutions/part{n % 400}/{n}.md", f"# Lesson {n}\n\n## Fix\n\nTurn knob{n}x.\n")
    page = visit(Path(repo.json("report")["path"]))

    expect(page.locator("#tally")).to_have_text("2,000 records")
    assert page.locator("*").count() < 2000
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("#results a")).to_have_count(60)
    page.locator("#query").fill("knob1876x")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Lesson 1876")
