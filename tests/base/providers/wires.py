"""What each provider's server sends for one scripted reply, whole and as a stream."""

import json
import struct
import zlib
from typing import Literal, NamedTuple

INPUT_TOKENS, OUTPUT_TOKENS = 11, 7


class Said(NamedTuple):
    text: str
    stop: Literal["end", "limit", "early"] = "end"
    """The model finished, reached the limit on tokens, or was stopped for another reason."""
    as_content: bool = False
    """The text is content even if the request offers a tool."""
    tool: str | None = None
    """The tool that is called, if not the one that the request offers."""


class Rejected(NamedTuple):
    """An error in OpenAI's format: a status of 400, or an event of a stream."""

    error: dict


def pieces(text):
    return [text[start : start + 12] for start in range(0, len(text), 12)]


class Wire:
    """``tool`` is the name of the tool whose arguments the text is, or None for content."""

    stops: tuple[str, str, str]
    stream_type = "text/event-stream"

    def __init__(self, said, tool):
        self.text, self.tool = said.text, tool
        self.stop = self.stops[("end", "limit", "early").index(said.stop)]

    def frame(self, event):
        name = f"event: {event['type']}\n" if "type" in event else ""
        return f"{name}data: {json.dumps(event)}\n\n".encode()


class Chat(Wire):
    stops = ("stop", "length", "content_filter")

    def whole(self):
        return self._body("chat.completion", message=self._message(self.text), finish_reason=self.stop)

    def events(self):
        for position, piece in enumerate(pieces(self.text)):
            message = self._message(piece, is_first=not position)
            yield self._body("chat.completion.chunk", delta=message, finish_reason=None) | {"usage": None}
        yield self._body("chat.completion.chunk", delta={}, finish_reason=self.stop)

    def _message(self, text, is_first=True):
        if not self.tool:
            return {"role": "assistant", "content": text}
        function = {"name": self.tool if is_first else "", "arguments": text}
        call = {"index": 0, "function": function} | ({"id": "call1", "type": "function"} if is_first else {})
        return {"role": "assistant", "content": None, "tool_calls": [call]}

    def _body(self, kind, **choice):
        usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS, "total_tokens": 18}
        choices = [{"index": 0, **choice}]
        return {"id": "1", "object": kind, "created": 1, "model": "m", "choices": choices, "usage": usage}


class Mistral(Chat):
    stops = ("stop", "length", "model_length")


class Responses(Wire):
    stops = ("completed", "incomplete", "failed")

    def whole(self):
        return {
            "id": "1",
            "object": "response",
            "status": self.stop,
            "output": [self._item(self.text)],
            "incomplete_details": {"reason": "max_output_tokens"} if self.stop == "incomplete" else None,
            "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS, "total_tokens": 18},
        }

    def events(self):
        kind = "response.function_call_arguments.delta" if self.tool else "response.output_text.delta"
        yield {"type": "response.created", "response": self.whole() | {"status": "in_progress", "output": []}}
        yield {"type": "response.output_item.added", "output_index": 0, "item": self._item("")}
        yield from ({"type": kind, "output_index": 0, "item_id": "i", "delta": each} for each in pieces(self.text))
        yield {"type": f"response.{self.stop}", "response": self.whole()}

    def _item(self, text):
        if self.tool:
            return {"type": "function_call", "id": "i", "call_id": "call1", "name": self.tool, "arguments": text}
        content = [{"type": "output_text", "text": text, "annotations": []}] if text else []
        return {"type": "message", "id": "i", "role": "assistant", "status": "completed", "content": content}


class Anthropic(Wire):
    stops = ("end_turn", "max_tokens", "model_context_window_exceeded")

    def whole(self):
        return self._message(content=[self._block(self.text)], stop_reason=self.stop)

    def events(self):
        kind, key = ("input_json_delta", "partial_json") if self.tool else ("text_delta", "text")
        yield {"type": "message_start", "message": self._message(content=[])}
        yield {"type": "content_block_start", "index": 0, "content_block": self._block("")}
        for piece in pieces(self.text):
            yield {"type": "content_block_delta", "index": 0, "delta": {"type": kind, key: piece}}
        yield {"type": "content_block_stop", "index": 0}
        yield {"type": "message_delta", "delta": {"stop_reason": self.stop}, "usage": {"output_tokens": OUTPUT_TOKENS}}
        yield {"type": "message_stop"}

    def _block(self, text):
        if self.tool:
            return {"type": "tool_use", "id": "call1", "name": self.tool, "input": json.loads(text or "{}")}
        return {"type": "text", "text": text}

    def _message(self, **parts):
        usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
        return {"id": "1", "type": "message", "role": "assistant", "model": "m", "usage": usage, **parts}


class Gemini(Wire):
    stops = ("STOP", "MAX_TOKENS", "RECITATION")

    def whole(self):
        return self._response(self.text, self.stop)

    def events(self):
        *first, last = [self.text] if self.tool else pieces(self.text)
        yield from (self._response(piece, None) for piece in first)
        yield self._response(last, self.stop)

    def _response(self, text, stop):
        part = {"functionCall": {"name": self.tool, "args": json.loads(text)}} if self.tool else {"text": text}
        return {
            "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": stop}],
            "usageMetadata": {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS},
        }


class Cohere(Wire):
    stops = ("COMPLETE", "MAX_TOKENS", "ERROR")

    def whole(self):
        message = {"role": "assistant", "content": [{"type": "text", "text": self.text}]}
        return {"id": "1", "message": message, **self._end()}

    def events(self):
        yield {"type": "message-start", "id": "1", "delta": {"message": {"role": "assistant"}}}
        for piece in pieces(self.text):
            yield {"type": "content-delta", "index": 0, "delta": {"message": {"content": {"text": piece}}}}
        yield {"type": "message-end", "delta": self._end()}

    def _end(self):
        tokens = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
        return {"finish_reason": self.stop, "usage": {"tokens": tokens, "billed_units": tokens}}


class CohereV1(Wire):
    stops = Cohere.stops
    stream_type = "application/stream+json"

    def whole(self):
        return {"text": self.text, "generation_id": "1", "finish_reason": self.stop}

    def events(self):
        yield {"event_type": "stream-start", "generation_id": "1"}
        yield from ({"event_type": "text-generation", "text": piece} for piece in pieces(self.text))
        yield {"event_type": "stream-end", "finish_reason": self.stop, "response": self.whole()}

    def frame(self, event):
        return f"{json.dumps(event)}\n".encode()


class Bedrock(Wire):
    stops = Anthropic.stops
    stream_type = "application/vnd.amazon.eventstream"

    def whole(self):
        block = {"toolUse": self._call() | {"input": json.loads(self.text)}} if self.tool else {"text": self.text}
        return {"output": {"message": {"role": "assistant", "content": [block]}}, "stopReason": self.stop} | self._use()

    def events(self):
        yield "messageStart", {"role": "assistant"}
        if self.tool:
            yield "contentBlockStart", {"contentBlockIndex": 0, "start": {"toolUse": self._call()}}
        for piece in pieces(self.text):
            delta = {"toolUse": {"input": piece}} if self.tool else {"text": piece}
            yield "contentBlockDelta", {"contentBlockIndex": 0, "delta": delta}
        yield "contentBlockStop", {"contentBlockIndex": 0}
        yield "messageStop", {"stopReason": self.stop}
        yield "metadata", self._use()

    def frame(self, event):
        """AWS's binary framing: two lengths, headers and a payload, with a checksum after the lengths and last."""
        kind, payload = event[0].encode(), json.dumps(event[1]).encode()
        headers = b"".join(
            bytes([len(name)]) + name + struct.pack(">BH", 7, len(value)) + value
            for name, value in [(b":message-type", b"event"), (b":event-type", kind)]
        )
        lengths = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
        message = lengths + struct.pack(">I", zlib.crc32(lengths)) + headers + payload
        return message + struct.pack(">I", zlib.crc32(message))

    def _call(self):
        return {"toolUseId": "call1", "name": self.tool}

    def _use(self):
        return {"usage": {"inputTokens": INPUT_TOKENS, "outputTokens": OUTPUT_TOKENS, "totalTokens": 18}}


WIRES = {wire.__name__.lower(): wire for wire in (*Wire.__subclasses__(), Mistral)}
