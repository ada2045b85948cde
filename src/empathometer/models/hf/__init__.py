"""Hugging Face models, on this machine or over a Ray cluster."""

from empathometer.errors import InputError
from empathometer.models.base import Model, Spec


def open_local(spec: Spec) -> Model:
    try:
        from empathometer.models.hf.model import Local
        from empathometer.models.hf.ray_model import RayModel
    except ModuleNotFoundError as error:
        raise InputError(
            f"{spec.label} runs locally, which needs {error.name}. Install empathometer with its `local` extra, "
            "or name a service with -m."
        ) from error
    return Local(spec) if spec.connection.ray is None else RayModel(spec, spec.connection.ray)
