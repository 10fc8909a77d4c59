"""Tools that return the arguments that they were given, and what comes of a text with them and without them."""

from typing import Any

from atomic_schemas import ActionRequestModel, Toolbox


def get_weather(city: str, days: int = 1) -> dict[str, Any]:
    return {"city": city} | ({"days": days} if days != 1 else {})


def write_file(path: str, content: str) -> dict[str, Any]:
    return {"path": path, "content": content}


def save_note(content: str, tags: list[str] = [], folder: str = "inbox") -> dict[str, Any]:  # noqa: B006
    return {"content": content} | ({"tags": tags} if tags else {}) | ({"folder": folder} if folder != "inbox" else {})


def assign(ticket: int, user_ids: list[int]) -> dict[str, Any]:
    return {"ticket": ticket, "user_ids": user_ids}


def search(query: str) -> dict[str, Any]:
    return {"query": query}


def list_rooms() -> dict[str, Any]:
    return {}


TOOLBOX = Toolbox([get_weather, write_file, save_note, assign, search, list_rooms], max_concurrency=2)


def outcomes(content, toolbox=TOOLBOX):
    """For each call, its error's code, or else its name and output."""
    return [each.error.code if each.error else (each.function, each.output) for each in toolbox.run_all(content)]


def created(content):
    return [(each.function, each.arguments) for each in ActionRequestModel.create(content)]
