from html.parser import HTMLParser

from atomic_schemas import source_page

MARKUP = '</div></style></title><script>alert(1)</script><img src=x onerror="alert(1)"> &amp; <!-- {{ x }}'


class Page(HTMLParser):
    """The elements of a page, and the text in each."""

    def __init__(self, html):
        super().__init__()
        self.elements, self._open = [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.elements.append({"tag": tag, "text": "", **dict(attrs)})
        if tag != "meta":
            self._open.append(self.elements[-1])

    def handle_endtag(self, tag):
        assert self._open.pop()["tag"] == tag

    def handle_data(self, data):
        for element in self._open:
            element["text"] += data

    def texts(self, key, value):
        return [element["text"] for element in self.elements if element.get(key) == value]


def marks_by_value(page):
    marks = {f"#{each['id']}": each for each in page.elements if each["tag"] == "mark"}
    return [(each["text"], marks[each["href"]]) for each in page.elements if "href" in each]


def test_values_are_highlighted_even_where_they_overlap():
    value = {"street": "12 High St", "number": 12, "end": "St, Leeds", "city": "York"}
    page = Page(source_page(value, "At 12 High St, Leeds."))
    marks = [(mark["text"], mark["title"]) for _, mark in marks_by_value(page)]
    assert marks == [("12 High St, Leeds", "street"), ("12", "number"), ("St, Leeds", "end")]
    assert page.texts("class", "text") == ["At 12 High St, Leeds."]
    assert page.texts("tag", "li")[0] == page.texts("class", "unfound")[0] == "cityYorkNot found"


def ledger_page(count):
    lines = [{"name": f"Item {number}", "currency": "EUR"} for number in range(count)]
    return source_page(lines, "\n".join(f"Item {number} in EUR" for number in range(count)))


def test_a_repeated_value_leads_to_its_own_line():
    page = Page(ledger_page(30))
    in_the_text = [each["title"] for each in page.elements if each["tag"] == "mark"]
    assert in_the_text == [f"[{number}].{key}" for number in range(30) for key in ("name", "currency")]
    assert [mark["title"] for _, mark in marks_by_value(page)] == in_the_text


def test_the_size_of_a_page_is_linear():
    assert len(ledger_page(400)) < 4.2 * len(ledger_page(100))


def test_a_flag_is_shown_but_not_looked_for():
    html = source_page({"paid": True, "total": 5}, "Total 5")
    assert Page(html).texts("class", "fine") == ["paidtrue", "total5"]
    assert "1 of 1" in html


def test_each_source_has_its_own_marks():
    page = Page(source_page(["Leeds"], {"a": "York, Hull", "b": "Leeds"}))
    assert page.texts("tag", "article") == ["aYork, Hull", "bLeeds"]
    assert page.texts("tag", "mark") == ["Leeds"]


def test_text_stays_text_wherever_it_comes_from():
    page = Page(source_page({MARKUP: MARKUP, "near": MARKUP + "y"}, {MARKUP: MARKUP}, title=MARKUP))
    assert page.texts("class", "text") == page.texts("tag", "title") == page.texts("tag", "h2")[-1:] == [MARKUP]
    assert MARKUP in page.texts("class", "value")
    assert not [each for each in page.elements if each["tag"] in ("script", "img") or {"src", "onerror"} & each.keys()]


def test_what_cannot_be_shown_is_replaced_in_place():
    page = Page(source_page(["b"], "\x00a\ud800 b").encode().decode())
    assert (page.texts("class", "text"), page.texts("tag", "mark")) == (["\ufffda\ufffd b"], ["b"])
