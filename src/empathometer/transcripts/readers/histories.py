"""The histories that ChatGPT and Claude export. They keep every edit and retry; only the last branch is read."""

import re
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

from empathometer.errors import InputError
from empathometer.sources.tables import column_name

_CITATION = re.compile(r" ?(?:\ue200[^\ue200\ue201]*\ue201|【[^【】†]*†[^【】]*】)")


def as_chat(path: Path, chat: Any) -> Any:
    """A chat from either export as a title and plain messages. Anything else is returned as it is."""
    if not isinstance(chat, dict) or not {"mapping", "chat_messages"} & set(chat):
        return chat
    title = chat.get("title") or chat.get("name")
    try:
        return {"title": title, "messages": _chatgpt(chat) if "mapping" in chat else _claude(chat)}
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        name = str(title or "")[:60]
        raise InputError(f"{path}: the messages of the chat {name!r} do not link up. Export it again.") from error


def _chatgpt(chat: Mapping[str, Any]) -> list[dict[str, Any]]:
    nodes = chat["mapping"]
    if not (last := chat.get("current_node")):
        (last,) = nodes.keys() - {column_name(node.get("parent") or "") for node in nodes.values()}
    messages = [node["message"] for node in _branch(nodes, last, "parent") if node.get("message")]
    texts = [(each["author"]["role"].strip().lower(), text) for each in messages if (text := _visible_text(each))]
    # A search or a tool call cuts one reply into several messages.
    runs = groupby((pair for pair in texts if pair[0] not in ("system", "tool")), key=lambda pair: pair[0])
    return [{"role": role, "content": "\n".join(text for _, text in run)} for role, run in runs]


def _visible_text(message: Mapping[str, Any]) -> str:
    """The words on the screen or spoken aloud: no reasoning, custom instructions, tool calls or pictures."""
    content, metadata = message["content"], message.get("metadata") or {}
    hidden = metadata.get("is_visually_hidden_from_conversation") or metadata.get("is_thinking_preamble_message")
    to_the_user = message.get("recipient") in (None, "all") and message.get("channel") in (None, "final")
    if hidden or not to_the_user or content.get("content_type", "text") not in ("text", "multimodal_text"):
        return ""
    texts = (part.get("text") if isinstance(part, dict) else part for part in content.get("parts") or [])
    return _CITATION.sub("", "\n".join(filter(None, texts))).strip()


def _claude(chat: Mapping[str, Any]) -> list[dict[str, Any]]:
    messages = chat["chat_messages"]
    if messages and all(message.get("parent_message_uuid") for message in messages[1:]) and "uuid" in messages[-1]:
        nodes = {column_name(message["uuid"]): message for message in messages}
        first = {column_name(message.get("parent_message_uuid") or "") for message in messages[:1]}
        last = chat.get("current_leaf_message_uuid") or messages[-1]["uuid"]
        messages = _branch(nodes, last, "parent_message_uuid", roots=first)
    # Where there are both, `text` also holds the model's reasoning.
    return [{"role": each["sender"], "content": each.get("content") or each.get("text")} for each in messages]


def _branch(nodes: Mapping[str, Any], last: str, parent: str, roots: set[str] | None = None) -> list[Any]:
    """From the first message to `last`. Like every key in the file, the ids have been through `column_name`."""
    left, branch, id = dict(nodes), [], column_name(last)
    while id and id not in (roots or ()):
        branch.append(left.pop(id))  # A loop or a missing link is a KeyError.
        id = column_name(branch[-1].get(parent) or "")
    return branch[::-1]
