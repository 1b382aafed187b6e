"""How a message's text is shown."""

from made_up import result_of, row
from on_screen import shown, style
from playwright.sync_api import expect

LINKS = {
    "(see https://a.example/x).": ["https://a.example/x"],
    "https://a.example/Fish_(food), yes": ["https://a.example/Fish_(food)"],
    "[https://a.example/1](https://a.example/2)": ["https://a.example/1", "https://a.example/2"],
    "`https://a.example/x` **https://a.example/y**": ["https://a.example/x", "https://a.example/y"],
    "||https://a.example/x|| _https://a.example/y_": ["https://a.example/x", "https://a.example/y"],
    "見てhttps://a.example/x。それから": ["https://a.example/x"],
    "https://a.example/v?id=ab_&q[]=1": ["https://a.example/v?id=ab_&q[]=1"],
}


def said(*texts):
    return result_of(*(row("ana", text) for text in texts))


def test_a_link_leaves_out_the_punctuation_around_it(show):
    page = show(said(*LINKS))

    shown(page).to_have_text([text.replace("`", "") for text in LINKS])
    found = page.locator("#log .text a").evaluate_all("all => all.map(a => a.getAttribute('href'))")
    assert found == [address for addresses in LINKS.values() for address in addresses]


def test_code_line_breaks_direction_marks_and_empty_messages(show):
    code = "run `ls`:\n```sh\nif x; then\n  y\n```\ndone"
    page = show(
        said(code, "one\rtwo\r\nthree", "call \u202a+1 555\u202c", " \u200e", "a\u202eb\x1b")
    )

    assert all("monospace" in style(page.locator(tag), "fontFamily") for tag in ("pre", "code"))
    assert page.locator("pre").text_content() == "sh\nif x; then\n  y"
    assert page.locator("#log .text").all_text_contents()[1:] == [
        "one\ntwo\nthree",
        "call \u202a+1 555\u202c",
        "(no text)",
        "ab\\x1b",
    ]


def test_each_line_takes_the_direction_of_most_of_its_words(show):
    page = show(said("raj: איך מתקינים את זה?\nthe word שלום means hello"))

    lines = page.locator("#log .text div")
    expect(lines).to_have_count(2)
    assert [style(line, "direction") for line in lines.all()] == ["rtl", "ltr"]
    assert style(lines.first, "textAlign") == "start"
