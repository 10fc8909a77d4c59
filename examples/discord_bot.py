"""A Discord bot that answers direct messages and mentions, remembers each person, and asks before it forgets one.

1. Install the extra: pip install 'atomic-schemas[discord]'
2. Create an application with a bot at https://discord.com/developers, and invite it with the permissions to send
   messages, attach files and read message history. It needs no privileged intent: direct messages and mentions come
   with their text.
3. Set DISCORD_TOKEN, name a model as model_client.py describes, and run this file. The conversations are kept in
   discord_bot.db, so they and their buttons outlast a restart.
"""

import os
import random
from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

import discord
from model_client import connect
from pydantic import Field

from atomic_schemas import Orchestrator, OrchestratorRequest, SqliteStore, Toolbox
from atomic_schemas.integrations.discord import handle_interaction, handle_message


def roll_dice(count: Annotated[int, Field(ge=1, le=100)], sides: Annotated[int, Field(ge=2)] = 6) -> list[int]:
    """Roll dice, and return what each one shows."""
    return [random.randint(1, sides) for _ in range(count)]


def current_time(zone: str = "UTC") -> str:
    """Tell the date and the time.

    Args:
        zone: An IANA time zone, such as Europe/Oslo.
    """
    return datetime.now(ZoneInfo(zone)).strftime("%A %Y-%m-%d %H:%M %Z")


async def forget_me(request: OrchestratorRequest) -> str:
    """Forget all that this person and you have said in this channel."""
    await request.bot.orchestrator.forget(request.conversation_id)
    return "Forgotten."


class Bot(discord.Client):
    def __init__(self, orchestrator: Orchestrator) -> None:
        super().__init__(intents=discord.Intents.default())
        self.orchestrator = orchestrator

    async def on_message(self, message: discord.Message) -> None:
        is_for_us = message.guild is None or self.user in message.mentions
        if is_for_us and not message.author.bot:
            async with message.channel.typing():
                await handle_message(message, self.orchestrator, bot=self)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        await handle_interaction(interaction, self.orchestrator)


def main() -> None:
    if missing := [name for name in ("DISCORD_TOKEN", "OPENAI_BASE_URL") if not os.environ.get(name)]:
        print(f"{__doc__}\nNot connecting. Set {' and '.join(missing)} first.")
        return
    client, model = connect([], asynchronous=True)
    orchestrator = Orchestrator(
        client=client,
        model=model,
        tools=Toolbox([roll_dice, current_time, forget_me], timeout=10, needs_approval=["forget_me"]),
        store=SqliteStore("discord_bot.db"),
        instructions="You are a friendly Discord bot. Keep your answers short.",
    )
    Bot(orchestrator).run(os.environ["DISCORD_TOKEN"], root_logger=True)


if __name__ == "__main__":
    main()
