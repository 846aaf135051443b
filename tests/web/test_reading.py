"""The lessons and the manual in Chromium."""

import re

from selenium.webdriver.common.keys import Keys

from tests.web.browser import CHECKOUT, DESKTOP, PHONE, SITE

# Puts another page's article in place of this one's, which costs far less than loading the page.
SWAP_ARTICLE = """
document.querySelector("[rel=icon]").href += ""; // makes it absolute
history.replaceState(null, "", arguments[0]);
const next = new DOMParser().parseFromString(await (await fetch(location)).text(), "text/html");
document.querySelector("article").replaceWith(next.querySelector("article"));
document$.next(document); // the theme now adds its wrappers
await Promise.allSettled([...document.querySelectorAll("article img")].map((img) => img.decode()));
"""
# What a reader cannot read: text that is too small, a picture that is missing or too wide, a cell
# that has lost its heading, and whatever scrolls sideways with no shadow to show that it does.
UNREADABLE = """
const article = document.querySelector("article");
const all = (selector) => [...article.querySelectorAll(selector)];
const fits = (element) => element.getBoundingClientRect().right <= innerWidth;
const hasShadow = (element) => getComputedStyle(element).backgroundImage.includes("gradient");
const showsHeading = (cell) => {
  const heading = cell.closest("table").rows[0].cells[cell.cellIndex];
  return heading.offsetHeight || !heading.textContent || !cell.textContent
    || getComputedStyle(cell, "::before").content.includes(heading.textContent);
};
all("details").forEach((answer) => (answer.open = true));
return [
  ...all("pre > code").filter((code) => parseFloat(getComputedStyle(code).fontSize) < 11
    || code.scrollWidth > code.clientWidth && !hasShadow(code)),
  ...all("img").filter((img) => !img.naturalWidth || !fits(img)),
  ...all("td").filter((cell) => !showsHeading(cell)),
  ...all("table").filter((table) => !fits(table)
    && ("stacked" in table.dataset || !hasShadow(table.closest(".md-typeset__scrollwrap")))),
].map((element) => element.outerHTML.slice(0, 200));
"""
LIT_LINES = """
return [...document.querySelectorAll(".line")]
  .filter((line) => getComputedStyle(line).backgroundColor !== "rgba(0, 0, 0, 0)")
  .map((line) => line.id);
"""


def style(page, selector, name):
    return page.find(selector).value_of_css_property(name)


def test_everything_can_be_read_on_a_phone(page):
    page.open("docs/real-pc.html", PHONE)
    cure = page.box("td[data-label=cure]")  # a symptom and its cure are read together
    assert cure["width"] > 0.8 * PHONE[0] and cure["right"] <= PHONE[0]

    for document in [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").rglob("*.md"))]:
        path = document.relative_to(CHECKOUT).with_suffix(".html")
        assert page.script(SWAP_ARTICLE + UNREADABLE, f"{page.address}{path}") == [], document
        assert not page.scrolls_sideways(), document


def test_what_is_typed_into_gdb_stands_apart_from_what_gdb_prints(page):
    page.open("docs/lessons/01-from-the-loader-to-c.html")
    lesson = (CHECKOUT / "docs/lessons/01-from-the-loader-to-c.md").read_text()
    assert page.texts(".gdb kbd") == re.findall(r"^\(gdb\) (.*)", lesson, re.M) != []
    assert "\n$1 = 0x2badb002\n" in "".join(page.texts(".gdb"))
    assert style(page, ".gdb .typed", "background-color") != style(
        page, ".gdb code", "background-color")
    assert style(page, ".gdb kbd", "font-weight") != style(page, ".gdb code", "font-weight")


def test_a_link_lands_on_the_quoted_lines_and_a_command_stands_out(page):
    lesson = next(file for file in sorted(SITE.glob("docs/lessons/[0-9]*.html"))
                  if re.search(r"#L[4-9]\d-L", file.read_text()))
    page.open(str(lesson.relative_to(SITE)), DESKTOP)
    assert style(page, ".command code", "background-color") != style(
        page, ".output code", "background-color")
    assert page.find("a[rel=next], .md-footer__link--next") and page.texts(".md-nav--secondary a")

    link = page.script("return [...document.querySelectorAll('.code > p a')]"
                       ".find((a) => /#L[4-9]\\d-L/.test(a.href)).href")
    first, last = map(int, re.search(r"#L(\d+)-L(\d+)", link).groups())
    page.open(link.removeprefix(page.address), (DESKTOP[0], 400))
    quoted = [f"L{number}" for number in range(first, last + 1)]
    page.settle(lambda: page.script(LIT_LINES) == quoted)
    page.settle(lambda: page.box(".md-header")["bottom"] <= page.box(f"#L{first}")["top"] < 400)


def test_search_finds_words_as_people_copy_them_and_the_page_can_be_dark(page):
    page.open("licences.html#search", DESKTOP)
    light = style(page, "body", "background-color")
    page.find(".md-header label[for^=__palette]:not([hidden])").click()
    page.settle(lambda: style(page, "body", "background-color") != light)
    page.find("input[name=query]").click()

    def search(query, wanted):
        """Returns the addresses of the results, once one of them holds `wanted`."""
        page.find("input[name=query]").send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE)
        page.settle(lambda: not page.texts(".md-search-result a"))
        page.devtools("Input.insertText", text=query)  # all at once, as when it is pasted
        page.press(Keys.SHIFT)
        page.settle(lambda: page.texts(f".md-search-result a[href*='{wanted}']"))
        return page.script("return [...document.querySelectorAll('.md-search-result a')]"
                           ".map((link) => link.pathname)")

    for query, wanted in [("soak=", "/selftest.html"), ("USB stick", "/real-pc.html"),
                          ("tick=", "/docs/"), ("pit.c", "/drivers/pit.c.html")]:
        is_source = [bool(re.search(r"\.\w+\.html$", path)) for path in search(query, wanted)]
        assert is_source == sorted(is_source), query

    search("tick=", "#option-tick")
    assert page.texts(".md-search-result__item:nth-child(-n+5) > a[href$='#option-tick']")

    assert [path for path in search("calibrate_tsc", "/kernel/") if "solution" in path] == []

    search("timer_after()", "/api.html")
    page.settle(lambda: page.texts("#source-results a"))
    page.settle(page.find("#source-results a").is_displayed)
    page.click("#source-results a")
    line = page.settle(lambda: page.texts(":target"))[0].rstrip()
    assert re.match(r"\w.* timer_after\(.*[^;]$", line)


def test_the_floppys_and_the_sdks_pages_offer_their_downloads(page):
    for name, download in [("floppy", "timer18.img"), ("sdk", "timer18-sdk-*.tar.gz")]:
        page.open(f"docs/{name}.html")
        link = page.find(".downloads li a[download]")
        assert link.is_displayed()
        assert link.get_property("href") == page.address + next(SITE.glob(download)).name
