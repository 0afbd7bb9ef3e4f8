"""Trained models on disk: a NumPy archive of arrays and one JSON description. Nothing is pickled."""

import json
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.utils.validation import check_is_fitted

from hopfield_vlsi import digital
from hopfield_vlsi.core.arrays import Array
from hopfield_vlsi.digital.learner import Learner, NotFittedError
from hopfield_vlsi.errors import InputError
from hopfield_vlsi.files.limits import MAX_FILE_BYTES, at_most
from hopfield_vlsi.files.output import replacing

FORMAT_VERSION = 1


def save_model(model: BaseEstimator, path: str | Path) -> None:
    """Write a trained learner, or a pipeline of learners, PCA and the standard and min-max scalers.

    Examples
    --------
    >>> hv.save_model(digital.Adaline().fit([[0], [1]], [1, 3]), "line.npz")
    """
    arrays: dict[str, Any] = {}
    description = json.dumps({"format_version": FORMAT_VERSION, "model": _describe(model, arrays)})
    try:
        check_is_fitted(model)
    except ValueError, TypeError:
        raise NotFittedError(f"this {type(model).__name__} is not a trained model; call fit first") from None
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, description=description, **arrays)


def load_model(path: str | Path) -> Any:
    """Read a trained learner that `save_model` wrote. Only the classes that it takes can be built.

    Returns
    -------
    estimator
        The learner or pipeline, ready to predict.

    Examples
    --------
    >>> hv.save_model(digital.Perceptron().fit([[0], [1]], ["low", "high"]), "gate.npz")
    >>> hv.load_model("gate.npz").predict([[1]]).tolist()
    ['high']
    """
    try:
        with ZipFile(path) as archive:
            at_most(sum(entry.file_size for entry in archive.infolist()), MAX_FILE_BYTES, "bytes")
        with np.load(path, allow_pickle=False) as arrays:
            description = json.loads(arrays["description"].item())
            if description["format_version"] != FORMAT_VERSION:
                raise ValueError(
                    f"its format_version is {description['format_version']}, not {FORMAT_VERSION}"
                )
            return _rebuild(description["model"], arrays)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except Exception as error:  # The zip, NumPy and JSON readers each fail in their own ways.
        raise InputError(f"{path} is not a model from save_model ({error!s:.120}); save it again") from None


def _classes() -> dict[str, type]:
    public = (getattr(digital, name) for name in dir(digital))
    learners = [each for each in public if isinstance(each, type) and issubclass(each, Learner)]
    return {each.__name__: each for each in (*learners, Pipeline, PCA, StandardScaler, MinMaxScaler)}


def _describe(value: Any, arrays: dict[str, Array]) -> Any:
    """Return `value` for JSON, moving its arrays into `arrays`."""
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray):
        name = f"array{len(arrays)}"
        # Labels and column names from a data frame are arrays of Python objects.
        arrays[name] = np.array(value.tolist()) if value.dtype == object else value
        if arrays[name].dtype != object:
            return {"array": name, "objects": value.dtype == object}
    if isinstance(value, list | tuple):
        return {"tuple" if isinstance(value, tuple) else "list": [_describe(item, arrays) for item in value]}
    if isinstance(value, dict):
        return {"dict": {key: _describe(item, arrays) for key, item in value.items()}}
    if type(value) in _classes().values():
        return {"class": type(value).__name__, "state": _describe(vars(value), arrays)}
    raise InputError(f"cannot save a {type(value).__name__}; a model may hold {', '.join(_classes())}")


def _rebuild(node: Any, arrays: Any) -> Any:
    match node:
        case {"array": name, "objects": objects}:
            return arrays[name].astype(object) if objects else arrays[name]
        case {"list": items}:
            return [_rebuild(item, arrays) for item in items]
        case {"tuple": items}:
            return tuple(_rebuild(item, arrays) for item in items)
        case {"dict": items}:
            return {key: _rebuild(item, arrays) for key, item in items.items()}
        case {"class": name, "state": state}:
            model: Any = object.__new__(_classes()[name])
            vars(model).update(_rebuild(state, arrays))
            return model
    return node
