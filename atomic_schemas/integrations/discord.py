"""Answers Discord messages through discord.py."""

import io
import json
import re
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakValueDictionary

from atomic_schemas.display import printable
from atomic_schemas.integrations import _importing_extra
from atomic_schemas.integrations.splitting import split_markdown
from atomic_schemas.orchestration.orchestrator import Orchestrator
from atomic_schemas.orchestration.request import conversation_of
from atomic_schemas.orchestration.response import ApprovalError, OrchestratorResponse
from atomic_schemas.tools.actions import ActionRequestModel
from atomic_schemas.tools.caller import OrchestratorRequest

with _importing_extra("discord", "discord"):
    import discord

__all__ = ["handle_interaction", "handle_message", "send_response"]

_MESSAGE_LENGTH = 2000
# More than this floods a channel, and runs into Discord's rate limit.
_MAX_MESSAGES = 4
_FILE_BYTES = 10 * 1024 * 1024
_CANNOT_REPLY_WITHOUT_HISTORY = 160002
# Each character may count as two, and the question and the decision need room as well.
_ARGUMENTS_LENGTH = 900
_CUSTOM_ID = re.compile(r"atomic:(approve|decline):(\d+):(\d+):([\w-]+)", re.ASCII)
# After this, only handle_interaction answers the buttons, so that those which nobody presses do not pile up in memory.
_SECONDS_ALIVE = 24 * 60 * 60

_listening: WeakValueDictionary[str, discord.ui.View] = WeakValueDictionary()


async def handle_message(
    message: discord.Message,
    orchestrator: Orchestrator,
    *,
    bot: Any = None,
    logger: Any = None,
    deps: Any = None,
    approvers: Collection[int] = (),
    asker_may_approve: bool = True,
) -> OrchestratorResponse | None:
    """Process a message, and send the response and a pair of buttons for each pending call.

    Return None for a bot's, a system or an empty message.

    Args:
        deps: For the tools, in ``OrchestratorRequest.deps``.
        approvers: The ids of the users who may press the buttons, beside the message's author.
        asker_may_approve: If False, the author can only decline.
    """
    if not _is_from_a_person(message) or not (message.content.strip() or message.attachments):
        return None
    request = OrchestratorRequest(bot=bot, message=message, logger=logger, deps=deps)
    request.conversation_id = conversation_of(request)
    response = await orchestrator.process(request)
    await send_response(message, response)
    for call in response.pending:
        await _Approvals(orchestrator, approvers, asker_may_approve).ask(request, call)
    return response


async def handle_interaction(
    interaction: discord.Interaction,
    orchestrator: Orchestrator,
    *,
    logger: Any = None,
    deps_for: Callable[[discord.Message], Any] = lambda _: None,
    approvers: Collection[int] = (),
    asker_may_approve: bool = True,
) -> OrchestratorResponse | None:
    """Answer a button that was sent before a restart, or over a day ago. Call it from ``on_interaction``.

    Return None if nothing was decided, as for any other interaction.

    Args:
        deps_for: Makes the tools' ``deps`` from the message that asked for the call, whoever pressed the button.
    """
    press = _press_in(interaction)
    if not press or interaction.response.is_done():
        return None
    buttons = _listening.get(press.call_id)
    approvals = _Approvals(orchestrator, approvers, asker_may_approve)
    if (buttons and not buttons.is_finished()) or not await approvals.admit(interaction, press):
        return None
    channel: Any = interaction.channel
    try:
        message = await channel.fetch_message(press.message_id)
    except (discord.NotFound, discord.Forbidden):
        await interaction.followup.send("I cannot read the message that asked for this. Ask again.", ephemeral=True)
        return None
    request = OrchestratorRequest(bot=interaction.client, message=message, logger=logger, deps=deps_for(message))
    return await approvals.decide(request, interaction, press)


async def send_response(message: discord.Message, response: OrchestratorResponse) -> list[discord.Message]:
    """Answer ``message`` without pinging anyone, and return what was sent.

    A long reply is split, and a very long one goes as a file. Nothing is sent to a bot, or for a reply with no text.
    """
    if not _is_from_a_person(message):
        return []
    text = response.text.encode(errors="replace").decode()
    parts = split_markdown(text, _MESSAGE_LENGTH) if len(text) <= _MAX_MESSAGES * _MESSAGE_LENGTH else None
    if not text.strip() or parts == []:
        return []
    if parts is None or len(parts) > _MAX_MESSAGES:
        return [await _reply_with_file(message, text.encode())]
    return [await _reply(message, parts[0]), *[await _send(message, part) for part in parts[1:]]]


@dataclass(frozen=True, slots=True)
class _Press:
    """What a button means. Its id holds all this, for use after a restart. The message asked for the call."""

    approves: bool
    message_id: int
    asker_id: int
    call_id: str


def _press_in(interaction: discord.Interaction) -> _Press | None:
    match = _CUSTOM_ID.fullmatch(str(dict(interaction.data or {}).get("custom_id")))
    return _Press(match[1] == "approve", int(match[2]), int(match[3]), match[4]) if match else None


@dataclass(frozen=True)
class _Approvals:
    """Asks for approvals, and acts on the presses of those who may give them."""

    orchestrator: Orchestrator
    approvers: Collection[int]
    asker_may_approve: bool

    async def ask(self, request: OrchestratorRequest, call: ActionRequestModel) -> None:
        """Send a pair of buttons, which listen until their call has ceased to wait."""
        buttons = _listening[str(call.id)] = discord.ui.View(timeout=_SECONDS_ALIVE)

        async def on_press(interaction: discord.Interaction) -> None:
            press = _press_in(interaction)
            if press and await self.admit(interaction, press):
                response = await self.decide(request, interaction, press)
                if not _has_miscarried(response):
                    buttons.stop()

        for verb, style in (("approve", discord.ButtonStyle.success), ("decline", discord.ButtonStyle.danger)):
            custom_id = f"atomic:{verb}:{request.message.id}:{request.message.author.id}:{call.id}"
            button: Any = discord.ui.Button(label=verb.title(), style=style, custom_id=custom_id)
            button.callback = on_press
            buttons.add_item(button)
        await _reply(request.message, *_question(call), view=buttons)

    async def admit(self, interaction: discord.Interaction, press: _Press) -> bool:
        """Acknowledge a press, for which Discord allows three seconds, and say whether it counts."""
        user = interaction.user.id
        is_askers_to_give = user == press.asker_id and (self.asker_may_approve or not press.approves)
        if is_askers_to_give or user in self.approvers:
            await interaction.response.defer()
            return True
        await interaction.response.send_message("This is not yours to decide.", ephemeral=True)
        return False

    async def decide(
        self, request: OrchestratorRequest, interaction: discord.Interaction, press: _Press
    ) -> OrchestratorResponse:
        conversation, have_buttons = await self._find(press, request.message.channel.id)
        request = replace(request, conversation_id=conversation)
        response = await self.orchestrator.resume(conversation, {press.call_id: press.approves}, request=request)
        if isinstance(response.error, ApprovalError):
            await interaction.edit_original_response(view=None)
            await interaction.followup.send("This no longer waits for a decision.", ephemeral=True)
            return response
        if _has_miscarried(response):
            await interaction.followup.send("That did not go through. Please try again.", ephemeral=True)
            return response
        await send_response(request.message, response)
        for call in response.pending:
            if call.id not in have_buttons:
                await self.ask(request, call)
        question = interaction.message.content if interaction.message else ""
        decision = f"{'Approved' if press.approves else 'Declined'} by {interaction.user.mention}."
        await interaction.edit_original_response(
            content=f"{question}\n{decision}", view=None, allowed_mentions=discord.AllowedMentions.none()
        )
        return response

    async def _find(self, press: _Press, channel_id: int) -> tuple[Hashable, list[str | None]]:
        """Return the conversation in which a call waits, the asker's own or the channel's, and all that wait there."""
        own = "discord", channel_id, press.asker_id
        for conversation in (own, ("discord", channel_id), channel_id):
            waiting = [call.id for call in await self.orchestrator.pending(conversation)]
            if press.call_id in waiting:
                return conversation, waiting
        return own, []


def _has_miscarried(response: OrchestratorResponse) -> bool:
    """Say whether a decision came to nothing, as when it could not be saved, so that its call may still wait."""
    return not (response.results or isinstance(response.error, ApprovalError | None))


def _question(call: ActionRequestModel) -> tuple[str, bytes | None]:
    """Return a message and a file. A person is shown the arguments whole, and nothing in them can pass for markup."""
    lines = json.dumps(call.arguments, ensure_ascii=False, indent=2).replace("`", r"\u0060").split("\n")
    arguments = "\n".join(map(printable, lines))
    if len(arguments) > _ARGUMENTS_LENGTH:
        return f"Run `{call.function}` with the attached arguments?", arguments.encode()
    return f"Run `{call.function}`?\n```json\n{arguments}\n```", None


def _is_from_a_person(message: discord.Message) -> bool:
    """Two bots that answered each other would never stop."""
    return not (message.author.bot or message.webhook_id or message.is_system())


async def _reply_with_file(message: discord.Message, data: bytes) -> discord.Message:
    if len(data) <= _FILE_BYTES:
        return await _reply(message, "The reply is long, so it is attached.", data)
    start = data[:_FILE_BYTES].decode(errors="ignore").encode()
    return await _reply(message, "The reply is too long even for a file, so only its start is attached.", start)


async def _reply(
    message: discord.Message, content: str, attachment: bytes | None = None, **options: Any
) -> discord.Message:
    try:
        # The message may have been deleted while the model was at work.
        reference = message.to_reference(fail_if_not_exists=False)
        return await _send(message, content, attachment, reference=reference, **options)
    except discord.HTTPException as error:
        if error.code != _CANNOT_REPLY_WITHOUT_HISTORY:
            raise
        return await _send(message, content, attachment, **options)


async def _send(
    message: discord.Message, content: str, attachment: bytes | None = None, **options: Any
) -> discord.Message:
    if attachment is not None:
        options["file"] = discord.File(io.BytesIO(attachment), filename="reply.txt")
    return await message.channel.send(content, allowed_mentions=discord.AllowedMentions.none(), **options)
