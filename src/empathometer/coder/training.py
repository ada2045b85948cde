"""Training on first use, and the cache."""

import os
from functools import cache
from pathlib import Path

import numpy as np
from filelock import FileLock

from empathometer.coder import annomi
from empathometer.coder.classifier import Coder, features
from empathometer.coder.codes import CODES
from empathometer.coder.encoder import Encoder


def cache_folder() -> Path:
    import pooch

    return Path(os.environ.get("EMPATHOMETER_CACHE") or pooch.os_cache("empathometer")).expanduser()


@cache
def load(folder: Path) -> Coder:
    folder.mkdir(parents=True, exist_ok=True)
    encoder, path = Encoder(), folder / "coder-0.npz"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            from sklearn.linear_model import LogisticRegression

            examples = annomi.examples()
            fitted = LogisticRegression(C=4, class_weight="balanced", max_iter=200).fit(
                features(encoder, [each.turn for each in examples]), [CODES.index(each.code) for each in examples]
            )
            np.savez(folder / "part.npz", weights=fitted.coef_.T, bias=fitted.intercept_)
            (folder / "part.npz").replace(path)
    with np.load(path, allow_pickle=False) as saved:
        return Coder(encoder, saved["weights"], saved["bias"])
