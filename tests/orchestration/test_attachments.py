import json

import instructor
import pytest
from langchain_core.messages import HumanMessage
from pydantic import Field

from atomic_schemas import (
    BaseIOSchema,
    ImageContent,
    MessageSchema,
    MultipartMessageSchema,
    PdfContent,
    SqliteStore,
    TextContent,
)
from tests.orchestration.scripts import answer, ask, calls, contents, make, results_in, together

DATA = "iVBORw0KGgo="
PICTURE = f"data:image/png;base64,{DATA}"
PDF = "data:application/pdf;base64,JVBERi0xLjQ="
LINK = "https://example.com/cat.png"


class Claim(BaseIOSchema):
    """A claim."""

    photos: list[ImageContent | instructor.Image]
    private: ImageContent | None = Field(default=None, exclude=True)


def pictures_in(request):
    parts = [part for each in request["messages"] if isinstance(each["content"], list) for part in each["content"]]
    return [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]


@pytest.mark.parametrize(
    "message",
    [
        ImageContent(url=PICTURE),
        MessageSchema(content=ImageContent(url=PICTURE)),
        Claim(photos=[instructor.Image.from_base64(PICTURE)], private=ImageContent(url=LINK)),
        HumanMessage([{"type": "image_url", "image_url": {"url": PICTURE}}]),
        HumanMessage([{"type": "image_url", "image_url": PICTURE}]),
        HumanMessage([{"type": "image", "base64": DATA, "mime_type": "image/png"}]),
        HumanMessage([{"type": "image", "source_type": "base64", "data": DATA, "mime_type": "image/png"}]),
        HumanMessage([{"type": "image", "source": {"type": "base64", "data": DATA, "media_type": "image/png"}}]),
    ],
)
def test_a_picture_is_sent_as_one_and_survives_the_store(message, tmp_path):
    for each in (message, "And now?"):
        model, bot = make([answer("A cat")], store=SqliteStore(tmp_path / "bot.db"))
        assert ask(bot, each, 1).reply == "A cat"
        assert pictures_in(model.requests[0]) == [PICTURE]
        assert json.dumps(model.requests).count(DATA) == 1


@pytest.mark.parametrize(
    "message",
    [
        MultipartMessageSchema(parts=[TextContent(text="Read this"), PdfContent(url=PDF)]),
        HumanMessage([{"type": "file", "base64": PDF.partition(",")[2], "mime_type": "application/pdf"}]),
        HumanMessage([{"type": "file", "file": {"filename": "terms.pdf", "file_data": PDF}}]),
    ],
)
def test_a_pdf_is_sent_as_a_file_and_survives_the_store(message, tmp_path):
    for each in (message, "And now?"):
        model, bot = make([answer("Terms")], store=SqliteStore(tmp_path / "bot.db"))
        ask(bot, each, 1)
        assert model.requests[0]["messages"][1]["content"][1]["file"]["file_data"] == PDF
        assert json.dumps(model.requests).count(PDF) == 1


def test_the_text_says_where_each_picture_stood():
    model, bot = make([answer("Two")])
    ask(bot, Claim(photos=[ImageContent(url=LINK), ImageContent(url=PICTURE)]))
    assert contents(model.requests[0]) == [{"message": {"photos": ["<attached image 1>", "<attached image 2>"]}}]
    assert pictures_in(model.requests[0]) == [LINK, PICTURE]


def test_a_tool_can_return_a_picture():
    def screenshot() -> ImageContent:
        return ImageContent(url=PICTURE)

    model, bot = make([calls("screenshot"), answer("A cat")], tools=[screenshot], max_result_length=20)
    ask(bot, "Look")
    assert results_in(model.requests[1])[0]["output"] == "<attached image 1>"
    assert pictures_in(model.requests[1]) == [PICTURE]


def test_pictures_from_several_calls_are_told_apart():
    def photograph(url: str) -> dict[str, ImageContent]:
        return {"front": ImageContent(url=url)}

    script = [together(("photograph", {"url": LINK}), ("photograph", {"url": PICTURE})), answer("Cats")]
    model, bot = make(script, tools=[photograph])
    ask(bot, "Look")
    assert [each["output"] for each in results_in(model.requests[1])] == [{"front": "<attached image 1>"}] * 2
    assert [
        part.get("text") or part["image_url"]["url"] for part in model.requests[1]["messages"][3]["content"][1:]
    ] == [
        "<attached image 1> of result 1 (photograph):",
        LINK,
        "<attached image 1> of result 2 (photograph):",
        PICTURE,
    ]


def test_audio_from_a_tool_is_never_sent_as_text():
    def record() -> instructor.Audio:
        return instructor.Audio(source="data:audio/wav;base64,UklGRg==", media_type="audio/wav", data="UklGRg==")

    model, bot = make([calls("record"), answer("Sorry")], tools=[record])
    ask(bot, "Listen")
    assert "UklGRg" not in json.dumps(model.requests) and "left out" in results_in(model.requests[1])[0]["output"]


def test_what_cannot_be_shown_is_named():
    model, bot = make([answer("Sorry")])
    blocks = ["Look", {"type": "text", "text": "here"}, {"type": "audio"}, {"type": "image", "url": "cat.png"}]
    ask(bot, HumanMessage(blocks, name="ann"))
    expected = {"author": "ann", "message": "Look\nhere", "unreadable_attachments": ["audio", "image"]}
    assert contents(model.requests[0]) == [expected]


def test_a_picture_that_the_provider_refuses_does_not_break_the_conversation():
    def reply(request):
        return RuntimeError("Error while downloading") if LINK in pictures_in(request) else answer("Fine")

    model, bot = make(reply)
    for url, shown in [(LINK, []), (PICTURE, [PICTURE])]:
        assert ask(bot, ImageContent(url=url), 1).reply == "Fine"
        assert pictures_in(model.requests[-1]) == shown
        assert contents(model.requests[-1])[0]["unreadable_attachments"] == ["image"]
