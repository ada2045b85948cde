"""From chat messages to tokens, and from permitted answers to the tokens that spell them."""

import io
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Any

import jinja2

from empathometer.errors import CannotSee
from empathometer.questions import Request

Tokens = tuple[int, ...]
NextTokens = Mapping[Tokens, Mapping[int, float]]  # The probabilities of some tokens after each start of an answer.
_TAIL_TOKENS = 8  # Text further back than this cannot change how an answer is split.


@dataclass(frozen=True)
class Spellings:
    """Each permitted answer as the tokens that follow a prompt."""

    answers: Sequence[Tokens]

    @cached_property
    def branches(self) -> dict[Tokens, list[int]]:
        """Every start of an answer, with the tokens that can follow it. Only these need the model."""
        following: defaultdict[Tokens, dict[int, None]] = defaultdict(dict)
        for answer in self.answers:
            for length, token in enumerate(answer):
                following[answer[:length]][token] = None
        return {start: list(tokens) for start, tokens in following.items()}

    def probabilities(self, next_tokens: NextTokens) -> list[float]:
        """An answer that begins another, as "1" begins "10", keeps only the probability of not going on."""
        return [
            math.prod(next_tokens[answer[:length]][token] for length, token in enumerate(answer))
            * max(1 - math.fsum(next_tokens.get(answer, {}).values()), 0)
            for answer in self.answers
        ]


@dataclass(frozen=True)
class Prompt:
    tokens: Tokens
    notes: Sequence[str] = ()
    spellings: Spellings = field(default_factory=lambda: Spellings(()))
    extras: Mapping[str, Any] = field(default_factory=dict)  # The network's other inputs, such as pixels.


class Prompter:
    def __init__(self, processor: Any) -> None:
        self._processor = processor
        self.tokenizer = getattr(processor, "tokenizer", processor)
        self._takes_pictures = self.tokenizer is not processor
        self._template = processor.chat_template
        self._spellings: dict[tuple[Tokens, Sequence[str]], tuple[int, Spellings]] = {}

    def to_generate(self, request: Request) -> Prompt:
        text, notes = self._text(request)
        tokens, extras = self._encode(text, request.pictures)
        return Prompt(tokens, notes, extras=extras)

    def to_score(self, request: Request, reasoning: str = "") -> Prompt:
        text, notes = self._text(request)
        if reasoning:
            text += f"{reasoning}\n"
        elif text.endswith(":"):  # After "Assistant:", a reply begins with a space.
            text += " "
        lead_in = request.answer.lead_in.rstrip()  # A final space belongs to the answer's first token.
        text, space = text + lead_in, request.answer.lead_in[len(lead_in) :]
        tokens, extras = self._encode(text, request.pictures)
        permitted = request.answer.permitted
        key = (tokens[-_TAIL_TOKENS:], permitted)
        if key not in self._spellings:
            # Each answer is split as the continuation of this very prompt, whose last token it may merge with.
            alone, *joined = self._tokenize([text, *(text + space + answer for answer in permitted)])
            shared = len(list(takewhile(lambda column: len(set(column)) == 1, zip(alone, *joined, strict=False))))
            self._spellings[key] = len(alone) - shared, Spellings([whole[shared:] for whole in joined])
        merged, spellings = self._spellings[key]
        return Prompt(tokens[: len(tokens) - merged], notes, spellings, extras)

    def _tokenize(self, texts: list[str]) -> list[Tokens]:
        # A template writes its own start token. Without one, the tokenizer's rule stands.
        return [tuple(ids) for ids in self.tokenizer(texts, add_special_tokens=not self._template)["input_ids"]]

    def _encode(self, text: str, pictures: Sequence[bytes]) -> tuple[Tokens, Mapping[str, Any]]:
        if not pictures:
            return self._tokenize([text])[0], {}
        from PIL import Image, ImageOps

        images = [ImageOps.exif_transpose(Image.open(io.BytesIO(picture))).convert("RGB") for picture in pictures]
        # Tiling would enlarge a small picture and cost a dozen times as much, with nothing more to see.
        whole = {"do_image_splitting": False} if hasattr(self._processor.image_processor, "do_image_splitting") else {}
        inputs = self._processor(text=[text], images=[images], add_special_tokens=False, return_tensors="pt", **whole)
        return tuple(inputs.pop("input_ids")[0].tolist()), dict(inputs)

    def _text(self, request: Request) -> tuple[str, list[str]]:
        if request.pictures and not (self._takes_pictures and self._template):
            raise CannotSee("It is a text-only model.")
        messages, notes = [(message["role"], message["content"]) for message in request.messages], []
        if not self._template:
            return "".join(f"{content}\n\n" for _, content in messages), ["No chat template: the prompt is plain text."]

        try:
            text = self._render(messages, len(request.pictures))
        except jinja2.TemplateError:
            if messages[0][0] != "system":
                raise
            text = ""
        if messages[0][0] == "system" and messages[0][1].strip() not in text:
            (_, system), (role, first), *rest = messages
            text = self._render([(role, f"{system}\n\n{first}"), *rest], len(request.pictures))
            notes.append("The template has no system role, so the system text opens the first user turn.")
        if text.rstrip().endswith("<think>"):
            text += "\n</think>\n\n"
        if "enable_thinking" in str(self._template) or text.rstrip().endswith("</think>"):
            notes.append("Thinking was turned off.")
        return text, notes

    def _render(self, messages: Sequence[tuple[str, str]], pictures: int) -> str:
        chat: list[dict[str, Any]] = [{"role": role, "content": content} for role, content in messages]
        if self._takes_pictures:
            for message in chat:
                message["content"] = [{"type": "text", "text": message["content"]}]
            chat[-1]["content"][:0] = [{"type": "image"}] * pictures
        template = self._processor.apply_chat_template
        return str(template(chat, tokenize=False, add_generation_prompt=True, enable_thinking=False))
