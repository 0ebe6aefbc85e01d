"""The server's page, in headless Chromium."""

import base64
import json
import threading

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from glyphwise.latex.formats import FORMATS, convert

UNSURE = {
    "latex": r"v_{0}+\alpha",
    "score": 0.629,
    "equation_numbers": ["2.1"],
    "alternatives": [{"latex": r"w_{0}+a", "score": 0.2}],
    "doubts": [
        {"token": "v", "start": 0, "end": 1, "score": 0.7},
        {"token": r"\alpha", "start": 6, "end": 12, "score": 0.8},
    ],
}
MARKUP = "<img src=x onerror=alert(1)></textarea><b id=injected>"


class Page:
    def __init__(self, browser, client):
        self.browser, self.find, self.origin = browser, browser.find, str(client.base_url).rstrip("/")
        browser.get(self.origin)
        self.allow_clipboard(True)
        self.until(lambda: browser.find_all("#formats button"))

    def allow_clipboard(self, allowed):
        permissions = ["clipboardReadWrite", "clipboardSanitizedWrite"] if allowed else []
        self.browser.execute_cdp_cmd("Browser.grantPermissions", {"permissions": permissions})

    def until(self, condition):
        return WebDriverWait(self.browser, 30, 0.03).until(lambda _: condition())

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)"
        return self.browser.execute_script(script, selector)

    def shows(self, selector, text):
        self.until(lambda: text in "".join(self.texts(selector)))

    @property
    def latex(self):
        return self.find("#latex").get_property("value")

    def with_file(self, script, data, name="a.png"):
        make = """const bytes = Uint8Array.from(atob(arguments[0]), (char) => char.charCodeAt(0));
            const file = new File([bytes], arguments[1], {type: "image/png"});"""
        self.browser.execute_script(make + script, base64.b64encode(data).decode(), name)

    def drop(self, data, name="a.png"):
        script = """const dataTransfer = new DataTransfer();
            dataTransfer.items.add(file);
            document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));"""
        self.with_file(script, data, name)

    def put_on_clipboard(self, data):
        self.with_file('return navigator.clipboard.write([new ClipboardItem({"image/png": file})])', data)

    def clipboard(self):
        return self.browser.execute_script("return navigator.clipboard.readText()")

    def control(self, key):
        ActionChains(self.browser).key_down(Keys.CONTROL).send_keys(key).key_up(Keys.CONTROL).perform()

    def draw(self, *strokes):
        actions, pad = ActionChains(self.browser, duration=0), self.find("#pad")
        for first, *rest in strokes:
            actions.move_to_element_with_offset(pad, *first).click_and_hold()
            for point in rest:
                actions.move_to_element_with_offset(pad, *point)
            actions.release()
        actions.perform()


@pytest.fixture
def visit(browser):
    """Open a server's page. Afterwards, nothing may have gone wrong in it or have left its origin."""
    pages = []
    yield lambda client: pages.append(Page(browser, client)) or pages[0]
    assert browser.complaints() == []
    addresses = [address.removeprefix("blob:") for address in browser.requested()]
    assert addresses and [one for one in addresses if not one.startswith(pages[0].origin + "/")] == []


@pytest.mark.parametrize("way", ["choose", "drop", "paste", "paste in the editor", "paste button"])
def test_a_picture_is_read_and_rendered(visit, server, quadratic, examples, way):
    page = visit(server)
    if way == "choose":
        page.find("#file").send_keys(str(quadratic))
    elif way == "drop":
        page.drop(quadratic.read_bytes())
    else:
        page.put_on_clipboard(quadratic.read_bytes())
        page.find({"paste": "h1", "paste in the editor": "#latex", "paste button": "#paste"}[way]).click()
        if way != "paste button":
            page.control("v")
    page.shows("#preview math mfrac msqrt", "4")
    assert page.latex == examples[quadratic]
    assert page.find("#score").text.endswith("%")
    page.until(page.find("#picture").is_displayed)


def test_a_drawing_is_read(visit, server):
    page = visit(server)
    one, four = [(-90, -40), (-91, 40)], [[(60, -40), (30, 12), (90, 12)], [(72, -30), (71, 42)]]
    page.draw(one, [(-55, 0), (-5, 0)], [(-30, -25), (-30, 25)], *four)
    page.until(lambda: page.latex == "1+4")


def test_undo_and_clear(visit, scripted_server):
    page = visit(scripted_server(lambda data: {"latex": str(len(json.loads(data)["strokes"])), "score": 1}))
    inked = "return arguments[0].getContext('2d').getImageData(0, 0, 2000, 999).data.some(Boolean)"
    page.draw([(0, 0), (20, 20)], [(30, 0), (50, 20)], [(70, 0)])
    page.until(lambda: page.latex == "3")
    page.find("#undo").click()
    page.until(lambda: page.latex == "2")
    page.control("z")
    page.until(lambda: page.latex == "1")
    assert page.browser.execute_script(inked, page.find("#pad"))
    page.find("#clear").click()
    assert not page.browser.execute_script(inked, page.find("#pad"))
    assert (page.latex, page.find("#undo").is_enabled(), page.find("#score").text) == ("", False, "")


def test_doubts_alternatives_and_edits_by_keyboard(visit, scripted_server):
    page = visit(scripted_server(lambda data: UNSURE))
    page.drop(b"x")
    page.shows("#preview", "α")
    page.shows("#numbers", "2.1")
    assert (page.find("#score").text, page.texts("#marks mark")) == ("62%", ["v", r"\alpha"])

    page.find("#latex").send_keys(Keys.TAB)
    ActionChains(page.browser).send_keys(Keys.ENTER, "42").perform()  # Over the first doubtful token.
    page.shows("#preview", "42")
    assert (page.latex, page.texts("#marks mark")) == (r"42_{0}+\alpha", [r"\alpha"])
    assert (page.find("#score").text, page.find("#status").text) == ("", "Edited")

    page.find("#choices button:last-child").send_keys(Keys.SPACE)
    assert (page.latex, page.find("#score").text, page.texts("#marks mark")) == ("w_{0}+a", "20%", [])
    page.find("#choices button:first-child").send_keys(Keys.SPACE)
    assert (page.latex, page.texts("#marks mark")) == (UNSURE["latex"], ["v", r"\alpha"])


def test_a_mistake_is_named_until_it_is_mended(visit, server):
    page = visit(server)
    page.find("#latex").send_keys(r"\sqrt{2")
    page.shows("#fault", "}")
    page.find("#formats [value=typst]").click()
    page.shows("#copied", "Not copied")
    page.find("#latex").send_keys("}")
    page.shows("#preview msqrt", "2")
    assert page.texts("#fault, #copied") == ["", ""]


def test_copying_gives_the_edited_formula_in_each_format(visit, server):
    page = visit(server)
    page.find("#latex").send_keys(r"\frac{a}{b}")
    for format in reversed(FORMATS):
        page.find(f"#formats [value={format}]").click()
        page.shows("#copied", "Copied")
        assert page.clipboard() == convert(r"\frac{a}{b}", format)
    page.find("#latex").send_keys("=")
    page.control("v")
    page.control(Keys.ENTER)
    page.shows("#copied", "Copied")
    assert page.clipboard() == r"\frac{a}{b}=\frac{a}{b}"


def test_without_a_clipboard_the_text_is_selected(visit, server):
    page = visit(server)
    page.browser.execute_script("delete Navigator.prototype.clipboard")
    page.find("#latex").send_keys("x")
    page.find("#formats [value=markdown]").click()
    page.until(page.find("#output").is_displayed)
    assert page.browser.execute_script("return getSelection().toString()") == "$$x$$"


@pytest.mark.parametrize("then", ["picture", "typing", "clear"])
def test_a_late_answer_replaces_nothing(visit, scripted_server, then):
    started, release = threading.Event(), threading.Event()

    def read(data):
        if data == b"old":
            started.set()
            release.wait(60)
        return {"latex": data.decode(), "score": 0.5}

    page = visit(scripted_server(read))
    # Take the abort away, as if it had come too late, and note when the page has had the answer.
    page.browser.execute_script("""const original = fetch;
        window.fetch = async (path, options) => {
          const answer = await (await original(path, {...options, signal: null})).json();
          if (answer.latex === "old") setTimeout(() => (window.answered = true));
          return {ok: true, json: async () => answer};
        };""")
    page.drop(b"old")
    assert started.wait(60)
    if then == "picture":
        page.drop(b"new")
    elif then == "typing":
        page.find("#latex").send_keys("new")
    else:
        page.find("#clear").click()
    wanted = "" if then == "clear" else "new"
    page.until(lambda: page.latex == wanted)
    release.set()
    page.until(lambda: page.browser.execute_script("return window.answered"))
    assert page.latex == wanted


def test_a_bad_file_takes_the_last_reading_away(visit, server, quadratic):
    page = visit(server)
    page.drop(quadratic.read_bytes())
    page.shows("#preview", "4")
    page.drop(b"hello")
    page.shows("#status", "Not a picture")
    assert (page.latex, page.texts("#preview")) == ("", [""])
    assert not page.find("#formats button").is_enabled()


def test_markup_stays_text(visit, scripted_server):
    inside = r"\text{</mtext></math><img src=x id=injected>}"
    doubt = {"token": MARKUP[:28], "start": 0, "end": 28, "score": 0.1}
    reading = {
        "latex": MARKUP + "{",
        "score": 0.5,
        "doubts": [doubt],
        "alternatives": [{"latex": inside, "score": 0}],
    }
    page = visit(scripted_server(lambda data: reading))
    page.drop(b"x", MARKUP)
    page.shows("#choices mtext", "</mtext></math><img")
    assert (page.latex, page.texts("#name, #marks")) == (MARKUP + "{", [MARKUP, MARKUP + "{"])
    assert page.texts("#choices code, #tokens mark") == [MARKUP[:28], MARKUP + "{"]
    page.find("#choices button:last-child").click()
    page.shows("#preview mtext", "</mtext></math><img")
    assert page.browser.find_all("#injected, img:not(#picture)") == []


def test_the_policy_stops_a_script_that_slipped_in(browser, server):
    browser.get(str(server.base_url))
    add = 'document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = true"}))'
    assert browser.execute_script(f"{add}; return window.ran") is None
    assert "Content Security Policy" in browser.complaints()[0]


def test_the_page_and_the_docs_fit_a_phone(visit, server, examples):
    page = visit(server)
    size = {"width": 340, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    overflow = "const root = document.documentElement; return root.scrollWidth - root.clientWidth"
    page.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    try:
        page.drop(next(file for file in examples if file.stem == "long-1").read_bytes())
        page.shows("#preview", "=")
        assert page.browser.execute_script(overflow) == 0
        page.find(".masthead a").click()
        page.shows("h2", "POST /api/read")
        assert page.browser.execute_script(overflow) == 0
    finally:
        page.browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
