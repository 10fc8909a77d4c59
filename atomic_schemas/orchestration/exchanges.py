"""One message and all that followed it, as plain data. This is the format of a store's records, so it is for good."""

import json
import secrets
from copy import deepcopy
from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from atomic_schemas.catalog import ToolErrorSchema
from atomic_schemas.orchestration.response import StoreError, as_json_data, as_text
from atomic_schemas.tools.actions import ActionRequestModel

FORMAT = 1
"""A change that an earlier release would misread needs the next number."""

_WAITING = ToolErrorSchema(code="needs_approval", error="The call has not been run: it waits for a person's approval.")
_INTERRUPTED = ToolErrorSchema(
    code="cancelled",
    error="The call was interrupted, and may have taken effect. Do not repeat it unless the user asks you to.",
)


class Attachment(BaseModel):
    """A picture or a PDF, at a web address or in a data URL."""

    type: Literal["image", "pdf"]
    url: str


class Message(BaseModel):
    """What a user sent. ``unreadable`` names what came with it that no model can be shown."""

    content: Any
    author: str | None = None
    attachments: list[Attachment] = []
    unreadable: list[str] = []


class CallOutcome(BaseModel):
    """What the model is told of a call's end. If that was cut, ``value`` is the start of a text of ``full_length``.

    Attributes:
        is_generated: Another agent may have written the output, which is then no source.
    """

    kind: Literal["output", "error"]
    value: Any
    full_length: int | None = None
    is_generated: bool = False
    attachments: list[Attachment] = []

    def cut(self, limit: int | None) -> Self:
        if limit is None or len(text := as_text(self.value)) <= limit:
            return self
        return self.model_copy(update={"value": text[:limit], "full_length": self.full_length or len(text)})


def failure(error: ToolErrorSchema) -> CallOutcome:
    return CallOutcome(kind="error", value=as_json_data(error))


class CallRecord(BaseModel):
    """A call that is pending, has ended, or has neither mark: then it was started, and may have taken effect.

    Attributes:
        id: Ours, since a model's ids repeat, and an old approval must never match a new call.
        given_id: The model's own, if it gave one.
        pending: While it waits for approval, the validated arguments.
        spelled: Until it has ended, the arguments as the model wrote them. A call that has both these and
            an outcome is queued: it has not run, but will if the pending call before it succeeds.
    """

    id: str
    function: str
    arguments: dict[str, Any] = {}
    given_id: str | None = None
    pending: Any = None
    spelled: str | None = None
    outcome: CallOutcome | None = None

    def end(self, outcome: CallOutcome) -> None:
        self.outcome, self.pending, self.spelled = outcome, None, None

    @property
    def is_queued(self) -> bool:
        return self.outcome is not None and self.spelled is not None

    def report(self, limit: int | None = None) -> dict[str, Any]:
        """Return the ``output`` or ``error``, and a note if it was cut."""
        outcome = (self.outcome or failure(_INTERRUPTED if self.pending is None else _WAITING)).cut(limit)
        if outcome.full_length is None:
            return {outcome.kind: outcome.value}
        note = f"The result was cut: these are the first {len(outcome.value)} of its {outcome.full_length} characters."
        return {outcome.kind: outcome.value, "truncated": note}

    def as_request(self) -> ActionRequestModel:
        arguments = deepcopy(self.arguments if self.pending is None else self.pending)
        # Not validated, since a call that could not be read may have no name.
        return ActionRequestModel.model_construct(function=self.function, arguments=arguments, id=self.id)


class Exchange(BaseModel):
    """A user's message, the calls of each step, and the answer.

    Attributes:
        message: None where a conversation was seeded with words that answer nothing.
        has_earlier: Whether the conversation had begun before, though a store may since have let that go.
    """

    id: str = Field(default_factory=lambda: secrets.token_hex(12))
    message: Message | None = None
    steps: list[list[CallRecord]] = []
    is_answered: bool = False
    answer: Any = None
    has_earlier: bool = False

    @property
    def calls(self) -> list[CallRecord]:
        return [call for step in self.steps for call in step]

    @property
    def pending(self) -> list[CallRecord]:
        return [call for call in self.calls if call.pending is not None]

    def finish(self, answer: Any) -> None:
        self.answer, self.is_answered = answer, True

    def new_call_id(self) -> str:
        return f"{self.id}-{secrets.token_hex(4)}"

    def to_record(self) -> str:
        # The standard library escapes half of a surrogate pair, which Pydantic refuses to write.
        return json.dumps({"format": FORMAT, **self.model_dump(exclude_defaults=True)}, separators=(",", ":"))

    @classmethod
    def from_record(cls, record: str) -> Self:
        """Raises ``StoreError``."""
        try:
            data = json.loads(record)
            require_format(data["format"], "A stored exchange")
            return cls.model_validate(data)
        except (ValueError, KeyError, TypeError) as error:
            raise StoreError("A stored exchange is damaged. Forget its conversation to start afresh") from error


def exchange_of(call_id: str) -> str:
    """Return the id of the exchange in which a call was made."""
    return call_id.partition("-")[0]


def require_format(version: int, subject: str) -> None:
    if version > FORMAT:
        raise StoreError(
            f"{subject} is of format version {version}, and this release reads up to version {FORMAT}. "
            "Upgrade atomic-schemas"
        )
