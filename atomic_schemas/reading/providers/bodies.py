"""The body of an HTTP response, as text: one JSON value, or a stream's events in JSON Lines or server-sent events."""

import json

_SERVER_SENT = ("data:", "event:", "id:", "retry:", ":")
_decoder = json.JSONDecoder()


class ServerSent(list[object]):
    """Events whose framing shows that they are one stream, as a list alone does not."""


def decode_body(text: str) -> object:
    """Return the JSON object that ``text`` is, or the list of its events. Return None for any other text."""
    text = text.removeprefix("\ufeff").strip()
    try:
        if text.startswith(_SERVER_SENT):
            lines = [line.removeprefix("data:").strip() for line in text.split("\n") if line.startswith("data:")]
            return ServerSent(json.loads(line) for line in lines if line not in ("", "[DONE]"))
        if not text.startswith(("{", "[")):
            return None
        value, end = _decoder.raw_decode(text)
        return value if end == len(text) else [json.loads(line) for line in text.split("\n") if line.strip()]
    except (ValueError, RecursionError):
        return None
