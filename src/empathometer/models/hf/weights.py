"""Finding a model's files, choosing where and how precisely to run it, and loading it."""

import hashlib
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download

from empathometer.errors import InputError, unknown
from empathometer.models.base import Spec

DTYPES = ("float32", "bfloat16", "float16")


def locate(spec: Spec) -> tuple[str, str]:
    """Where the model is, and its revision: a commit, or a digest of a folder's file sizes and times."""
    folder = Path(spec.name).expanduser()
    if folder.is_dir():
        if not (folder / "config.json").exists():
            raise InputError(f"{folder} holds no config.json, so it is not a Hugging Face model.")
        stats = {file.name: file.stat() for file in sorted(folder.iterdir()) if file.is_file()}
        files = [(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()]
        return str(folder.resolve()), hashlib.sha256(repr(files).encode()).hexdigest()[:40]
    try:
        config = hf_hub_download(spec.name, "config.json", revision=spec.options.get("revision"))
    except Exception as error:  # The hub's client raises many kinds, some from its HTTP library.
        raise InputError(
            f"Cannot find the model {spec.name!r} as a folder or on the Hugging Face hub ({type(error).__name__}). "
            "Check the name and the network; a gated model needs HF_TOKEN."
        ) from error
    return spec.name, Path(config).parent.name


def choose_device(spec: Spec) -> torch.device:
    best = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    name = spec.options.get("device", best)
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"The device {name!r} cannot be used here. Try device={best}.") from error


def choose_dtype(spec: Spec, device: torch.device) -> str:
    """bfloat16 where the hardware has it. Where it is emulated, it is several times slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        flags = ("avx512_bf16", "amx_bf16")
        native = device.type == "cpu" and any(map(torch.cpu.get_capabilities().get, flags))
    dtype = spec.options.get("dtype", "bfloat16" if native else "float32")
    if dtype not in DTYPES:
        raise unknown("dtype", dtype, DTYPES)
    return dtype


def load(source: str, revision: str, device: torch.device, dtype: str) -> tuple[Any, Any]:
    """The network, and its tokenizer or, for a model that can see, its processor. No code from the hub is run."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    where: dict[str, Any] = {"trust_remote_code": False} | ({} if Path(source).is_dir() else {"revision": revision})
    try:
        has_vision = hasattr(transformers.AutoConfig.from_pretrained(source, **where), "vision_config")
        reader: Any = transformers.AutoProcessor if has_vision else transformers.AutoTokenizer
        builder: Any = transformers.AutoModelForImageTextToText if has_vision else transformers.AutoModelForCausalLM
        network, info = builder.from_pretrained(source, dtype=getattr(torch, dtype), output_loading_info=True, **where)
        processor = reader.from_pretrained(source, **where)
        network = network.to(device).eval()
    except Exception as error:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise InputError(f"Cannot load {source} as a chat model: {cause}") from error
    if info["missing_keys"]:  # They would be filled at random, and the model would still answer.
        raise InputError(f"{source} lacks weights that a chat model needs, such as {min(info['missing_keys'])}.")
    return network, processor
