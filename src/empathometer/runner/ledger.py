"""What services have been paid: each reply's charge, the folder's total, and the cap on it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from empathometer.errors import Stopped
from empathometer.models.base import Model
from empathometer.questions import Reply, Request
from empathometer.store import Charge, Store

CHARACTERS_PER_TOKEN = 4
PICTURE_TOKENS = 800
BATCH_SHARE = 0.5  # Of the usual price.


def prompt_tokens(request: Request) -> int:
    """Estimate input tokens: 4 characters a token, 800 an image."""
    characters = sum(len(message["content"]) for message in request.messages)
    return math.ceil(characters / CHARACTERS_PER_TOKEN) + PICTURE_TOKENS * len(request.pictures)


def dollars(amount: float) -> str:
    """To the cent, or to three figures where that shows more."""
    places = max(2, 2 - math.floor(math.log10(amount))) if amount > 0 else 2
    return f"${amount:,.{places}f}"


def is_paid(model: Model) -> bool:
    return model.remote and bool(model.price(1000, 1000))


def billing_name(model: Model) -> str:
    """The name that charges are saved under. It is not the label, which may change from run to run."""
    return f"{model.identity.model} at {model.identity.address}"


class Ledger:
    """`total` is for the whole folder, earlier runs included. A price stated now applies to their tokens too."""

    def __init__(self, store: Store, models: Iterable[Model], cap: float | None) -> None:
        self._store, self.cap = store, cap
        self._spent = {model: defaultdict[str, float](float) for model in models if model.remote}
        for model in self._spent:
            if model.rates:
                store.reprice(billing_name(model), model.rates)
        self.total = self._earlier = math.fsum(row["dollars"] or 0 for row in store.spending())

    @property
    def left(self) -> float:
        """Rounded, as a sum taken in another order must come to the same decision."""
        return math.inf if self.cap is None else round(self.cap - self.total, 10)

    def save(self, plan: int, role: str, model: Model, request: Request, reply: Reply, share: float = 1) -> None:
        """Save a reply, and its charge with it or not at all."""
        rejected = reply.finish in ("error", "filter") and not (reply.text or reply.input_tokens)
        if rejected or not model.remote:
            self._store.save(request, reply)
            return
        sent = reply.input_tokens or prompt_tokens(request)
        guess = request.max_tokens if reply.finish == "length" else math.ceil(len(reply.text) / CHARACTERS_PER_TOKEN)
        written = reply.output_tokens or guess
        estimated = (sent, written) != (reply.input_tokens, reply.output_tokens or 0)
        price = model.price(sent, written, reply.cached)
        due = None if price is None else price * share
        with self._store.transaction():
            self._store.save(request, reply)
            self._store.charge(request, Charge(plan, role, billing_name(model), sent, written, estimated, share, due))
        self.total += due or 0
        spent = self._spent[model]
        for name, amount in (("replies", 1), ("in", sent), ("out", written), ("estimated", estimated), ("due", due)):
            spent[name] += amount or 0

    def stop(self) -> Stopped:
        assert self.cap is not None
        return Stopped(
            f"This folder has cost {dollars(self.total)}, and --max-cost {self.cap:g} pays for no more.\n"
            "The replies so far are saved: raise --max-cost to go on."
        )

    def close(self) -> list[str]:
        """Record in each plan what it has cost, and say what this run spent."""
        rows = self._store.spending()
        unpriced: Counter[str] = Counter()
        for row in rows:
            plan, role = row.pop("plan"), row.pop("role")
            self._store.note_outcome(plan, spent={role: row})
            if row["dollars"] is None:
                unpriced[row["model"]] += row["replies"]
        lines = list(self._by_model())
        if self._spent and (self.cap or self._earlier or (self.total and len(self._spent) > 1)):
            cap = f" of --max-cost {self.cap:g}" if self.cap else ""
            without = ", ".join(f"{count:,} replies of {model}" for model, count in unpriced.items())
            caveat = f" That leaves out {without}, whose price is unknown." if unpriced else ""
            lines.append(f"All runs in this folder have cost {dollars(self.total)}{cap}.{caveat}")
        return lines

    def _by_model(self) -> Iterator[str]:
        for model, spent in self._spent.items():
            if not spent:
                yield f"Spent $0.00 on {model.label}: it gave no new replies."
                continue
            tokens = f"{spent['in']:,.0f} tokens in and {spent['out']:,.0f} out"
            if model.price(1, 1) is None:
                line = f"Spent {tokens} on {model.label}. For dollars, add ,input_price=USD,output_price=USD."
            else:
                line = f"Spent {dollars(spent['due'])} on {model.label}: {tokens}."
            if spent["estimated"]:
                line += (
                    f" The service counted no tokens for {spent['estimated']:,.0f} of {spent['replies']:,.0f} replies, "
                    "so those are estimated, without hidden reasoning."
                )
            yield line
