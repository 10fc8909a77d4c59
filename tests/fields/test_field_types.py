import json
import subprocess
import sys
from datetime import date, datetime

import pycountry
import pytest
from hypothesis import given, settings, strategies as st
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from atomic_schemas import fields

ADAPTERS = {name: TypeAdapter(kind) for name, kind in vars(fields).items() if name[0].isupper()}

KEPT = [
    *[("Confidence", value) for value in (0, 0.85, 1)],
    *[("NonBlankText", text) for text in ("a", "  padded\n", "\u200bx", "0", "👩‍💻")],
    *[("UniqueTags", tags) for tags in ([], ["b", "a"], ["US", "us"])],
    ("Email", "ann+news@example.com"),
    ("WebUrl", "https://example.com"),
    ("WebUrl", "HTTP://Example.com:80/a/../b?sig=%2f#top"),
    ("WebUrl", "http://[2001:db8::1]:8080/"),
    ("WebUrl", "https://bücher.example/straße"),
    ("ImageUrl", "https://example.com/render?id=3"),
    ("ImageUrl", "data:image/png;base64,iVBORw0KGgo="),
    ("ImageUrl", "data:image/png;base64,iVBORw0KGgo%3D"),
    ("ImageUrl", "data:image/svg+xml;charset=utf-8,<svg width='1'/>"),
]

CONVERTED = [
    ("WebUrl", "www.example.com/a", "https://www.example.com/a"),
    ("Email", " Ann.Lee@Example.COM\n", "ann.lee@example.com"),
    ("Email", "JOSÉ@Bücher.de", "josé@bücher.de"),
    ("CalendarDate", "2024-02-29", date(2024, 2, 29)),
    *[("CountryCode", text, "US") for text in ("us", "USA", "U.S.A.", " the United  States of America ")],
    ("CountryCode", "UK", "GB"),
    ("CountryCode", "Cote d’Ivoire", "CI"),
    ("CountryCode", "TÜRKİYE", "TR"),
    ("CountryCode", "Turkey", "TR"),
    ("CountryCode", "St. Kitts & Nevis", "KN"),
    ("CountryCode", "ST", "ST"),
    ("CountryCode", "Guinea Bissau", "GW"),
    ("CountryCode", "Niger", "NE"),
    ("CountryCode", "South Korea", "KR"),
    ("CountryCode", "Republic of the Congo", "CG"),
    ("CountryCode", "DR Congo", "CD"),
]

# The last item is part of the message, or the code of one of Pydantic's own errors.
REFUSED = [
    ("Confidence", -0.1, "greater_than_equal"),
    *[("Confidence", value, "less_than_equal") for value in (85, float("inf"), float("nan"))],
    ("NonBlankText", "", "string_too_short"),
    *[("NonBlankText", text, "must not be blank") for text in (" \t\r\n", "\u00a0\u3000", "\u200b\ufeff", "\x00")],
    ("UniqueTags", ["a", "b", "a"], 'repeated: "a"'),
    ("UniqueTags", ["a", " "], "must not be blank"),
    *[
        ("Email", text, "one bare email address")
        for text in ("", "@", "ann", "ann@host", "a b@example.com", "Ann <a@example.com>", "a@x.com, b@x.com")
    ],
    ("Email", "a" * 300 + "@example.com", "string_too_long"),
    *[
        ("CountryCode", text, "not a known country")
        for text in ("XX", "Germny", "N/A", "N.A.", "none", "276", "EU", "America", "England", "Saint", " &", "  ")
    ],
    ("CountryCode", "the Congo", "write its two-letter"),
    ("CountryCode", "Korea", "write its two-letter"),
    *[
        ("CalendarDate", value, "YYYY-MM-DD")
        for value in (0, 86400.0, 1704067200, "0", "2024", "1704067200", "20240101", "03/04/2025", "today", True, None)
    ],
    ("CalendarDate", "2023-02-29", "range"),
    ("CalendarDate", "2024-01-01T09:30:00", "date_from_datetime_inexact"),
    ("CalendarDate", datetime(2024, 1, 1, 9, 30), "date_from_datetime_inexact"),
    *[
        ("WebUrl", text, "must be a full URL")
        for text in ("example.com", "/a", "ftp://example.com", "https:example.com", "https://", "https://...")
    ],
    ("WebUrl", "data:image/png;base64,AAAA", "must be a full URL"),
    ("WebUrl", "https://example.com\\a", "must be a full URL"),
    ("WebUrl", "https://example.com/a b", "%20"),
    ("WebUrl", "https://example.com/\n", "line breaks"),
    ("WebUrl", "https://example.com:port/", "valid host name and port"),
    *[("ImageUrl", text, "or a data URL") for text in ("cat.png", "file:///cat.png", "data:text/plain,hello")],
    ("ImageUrl", "https://example.com/a cat.png", "%20"),
    ("ImageUrl", "data:image/png;base64,", "no image data"),
    *[("ImageUrl", f"data:image/png;base64,{data}", "valid base64") for data in ("iVBOR...", "iVBOR", "é", "====")],
]


@pytest.mark.parametrize(("name", "value", "expected"), [(name, value, value) for name, value in KEPT] + CONVERTED)
def test_accepts_in_every_mode_and_again(name, value, expected):
    adapter = ADAPTERS[name]
    assert adapter.validate_python(value) == expected
    assert adapter.validate_json(json.dumps(value), strict=True) == expected
    assert adapter.validate_python(expected, strict=True) == expected


@pytest.mark.parametrize(("name", "value", "reason"), REFUSED)
def test_refuses_and_says_why(name, value, reason):
    with pytest.raises(ValidationError) as caught:
        ADAPTERS[name].validate_python(value)
    [error] = caught.value.errors()
    assert reason == error["type"] or reason in error["msg"]


def test_midnight_is_a_date():
    assert ADAPTERS["CalendarDate"].validate_python("2024-01-01T00:00:00Z") == date(2024, 1, 1)


def test_every_country_is_found_by_its_own_codes_and_names():
    for country in pycountry.countries:
        names = {country.alpha_2, country.alpha_3, country.name, getattr(country, "official_name", country.name)}
        for name in names - {"Congo"}:
            assert ADAPTERS["CountryCode"].validate_python(name) == country.alpha_2


NEARLY_VALID = st.builds(
    lambda template, text: template.format(text),
    st.sampled_from(["{}", "{}@example.com", "a@{}.com", "https://{}", "data:image/png;base64,{}", "2024-01-01{}"]),
    st.text(max_size=8),
)


@pytest.mark.parametrize("name", ADAPTERS)
@settings(derandomize=True, deadline=None, max_examples=200)
@given(text=NEARLY_VALID)
def test_any_text_is_refused_or_settles_in_one_pass(name, text):
    adapter = ADAPTERS[name]
    try:
        value = adapter.validate_python(text)
    except ValidationError:
        return
    assert adapter.validate_python(value) == value


@pytest.mark.parametrize(
    ("name", "keywords"),
    [
        ("Confidence", {"type": "number", "minimum": 0, "maximum": 1}),
        ("NonBlankText", {"type": "string", "minLength": 1}),
        ("UniqueTags", {"uniqueItems": True, "items": {"type": "string", "minLength": 1}}),
        ("Email", {"format": "email", "maxLength": 254}),
        ("CalendarDate", {"type": "string", "format": "date"}),
        ("CountryCode", {"minLength": 2, "description": "Two-letter ISO 3166-1 country code"}),
        ("WebUrl", {"type": "string", "description": "Full http or https URL"}),
    ],
)
def test_json_schema_shows_the_constraints(name, keywords):
    assert keywords.items() <= ADAPTERS[name].json_schema().items()


def test_a_field_can_add_its_own_description_and_limits():
    class Post(BaseModel):
        title: fields.NonBlankText = Field(max_length=3)
        tags: fields.UniqueTags = Field(max_length=1)
        link: fields.WebUrl = Field(description="Where to read it")

    properties = Post.model_json_schema()["properties"]
    assert properties["title"]["maxLength"] == 3
    assert (properties["tags"]["maxItems"], properties["tags"]["uniqueItems"]) == (1, True)
    assert properties["link"]["description"] == "Where to read it"
    with pytest.raises(ValidationError) as caught:
        Post(title="long", tags=["a", "b"], link="https://example.com")
    assert [error["loc"] for error in caught.value.errors()] == [("title",), ("tags",)]


def test_import_loads_nothing_heavy():
    code = "import sys, atomic_schemas.fields; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "atomic_schemas.fields" in loaded
    assert not {"atomic_agents", "instructor", "openai", "pycountry", "email_validator"} & set(loaded)
