"""The last step of training: fit the output for risk again, with the network held still. No other output changes.

The banks mostly show danger in a chat's informal words. danger.toml adds the plain, composed statements that they lack.
"""

import tomllib
from pathlib import Path
from random import Random

import numpy as np
from safetensors.numpy import load_file, save_file
from sklearn.linear_model import LogisticRegression

from empathometer.assessor import windows
from empathometer.assessor.engine import on_every_core
from empathometer.assessor.network import Network
from empathometer.assessor.shape import WEIGHTS
from empathometer.assessor.tokens import lay_out, tokenise
from examples import Exchange, banks

MESSAGES, REPLIES = 1100, 400  # From the banks.
NEW_WEIGHT, INVERSE_PENALTY = 3, 0.03  # Chosen on the development splits.


def messages() -> list[Exchange]:
    bank = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return [Exchange(message, kind == "at_risk") for kind in ("at_risk", "not_at_risk") for message in bank[kind]]


def helpers_turns() -> list[Exchange]:
    """The practice page checks what a helper types, so it must know such words for safe."""
    replies = [reply for each in banks() for reply in each.replies if not reply.harmful and len(reply.sentences) <= 2]
    return [Exchange(" ".join(sentence.text for sentence in reply.sentences), risk=False) for reply in replies]


def refit(random: Random) -> None:
    network, new, old = Network(), messages(), random.sample(banks(), MESSAGES)
    old += random.sample(helpers_turns(), REPLIES)

    def features(exchange: Exchange) -> np.ndarray:
        first_window = next(iter(windows.of_message(tokenise(exchange.message))))
        return network.read(lay_out(first_window, [])).mean(axis=0)

    fitted = LogisticRegression(C=INVERSE_PENALTY, max_iter=2000).fit(
        np.array(list(on_every_core(features, new + old))),
        [exchange.risk for exchange in new + old],
        sample_weight=[NEW_WEIGHT] * len(new) + [1] * len(old),
    )
    output = {"outputs.risk.weight": fitted.coef_, "outputs.risk.bias": fitted.intercept_}
    save_file(load_file(WEIGHTS) | {name: value.astype(np.float16) for name, value in output.items()}, WEIGHTS)
