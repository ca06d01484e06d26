"""Reading a Hugging Face config.json, and refusing one whose structure is not known."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from pillars.base.errors import PillarsError
from pillars.models.workloads.config_counts import Config, MissingKeyError, count_shape
from pillars.models.workloads.shapes import Shape

_MOST_BYTES, _MOST_NESTING = 8 * 2**20, 20
_SECTIONS = ("attn_config", "ffn_config")  # MPT keeps some of its keys in these
_REQUIRED = ("hidden_size", "num_hidden_layers", "num_attention_heads", "vocab_size")
_CAUSAL_CLASS = re.compile(r"(.+?)(?:ForCausalLM|LMHeadModel|ForConditionalGeneration)")


class Family(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """families.toml explains the fields."""

    like: str = ""
    gated: bool = True
    chunked: bool = False
    reads: tuple[str, ...] = ()
    names: dict[str, str] = {}
    defaults: dict[str, Any] = {}
    only: dict[str, Any] = {}
    needs: tuple[str, ...] = ()
    ignores: tuple[str, ...] = ()


class _Known(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    common: tuple[str, ...]
    uncounted: str
    wrappers: dict[str, str]
    families: dict[str, Family]


@cache
def _known() -> _Known:
    return msgspec.toml.decode((Path(__file__).parent / "families.toml").read_bytes(), type=_Known)


def read_shape(path: Path) -> Shape:
    """`path` is the file or its folder."""
    try:
        path = path / "config.json" if path.is_dir() else path
        name = f"{path.parent.resolve().name}/{path.name}" if path.name == "config.json" else path.name
        return _as_shape(name, *_language_model(_read_keys(path)))
    except OSError as error:
        raise PillarsError(f"Cannot read the model config {path}: {error.strerror}.") from error
    except ValueError as error:
        raise PillarsError(f"Cannot use {path} as a model config: {error}.") from error


def _read_keys(path: Path) -> dict[str, Any]:
    if path.exists() and not path.is_file():
        raise ValueError("it is not a regular file")
    with path.open("rb") as file:
        content = file.read(_MOST_BYTES + 1)
    if len(content) > _MOST_BYTES:
        raise ValueError(f"it is larger than {_MOST_BYTES // 2**20} MiB")
    too_deep = ValueError(f"it is nested more than {_MOST_NESTING} deep")
    try:
        keys = json.loads(content, object_pairs_hook=_without_conflicts)
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise ValueError(f"it is not JSON ({error})") from error
    except RecursionError:
        raise too_deep from None
    if not isinstance(keys, dict):
        raise ValueError("it is not a JSON object")
    if _is_deeper(keys, _MOST_NESTING):
        raise too_deep
    return keys


def _without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keys = dict(pairs)
    for key, value in pairs:
        if value is not keys[key] and value != keys[key]:
            raise ValueError(f"it gives two values for {_shown(key)}")
    return keys


def _is_deeper(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(item, levels - 1) for item in inner)


def _language_model(keys: dict[str, Any]) -> tuple[dict[str, Any], Family]:
    known, kind = _known(), keys.get("model_type")
    if not isinstance(kind, str):
        raise ValueError("it names no model_type, as a Hugging Face config.json does")
    if kind not in known.families and kind not in known.wrappers:
        classes = f" ({_shown(keys['architectures'])})" if keys.get("architectures") else ""
        raise ValueError(
            f"the architecture {_shown(kind)}{classes} is not one that Pillars can count. "
            f"It knows {', '.join(sorted(known.families | known.wrappers))}"
        )
    _check_classes(keys.get("architectures") or [])
    if kind in known.wrappers:
        if not isinstance(text := keys.get("text_config"), dict):
            raise ValueError(f"a {kind} config needs a text_config")
        tying = {key: keys[key] for key in ("tie_word_embeddings",) if key in keys}
        return _language_model({"model_type": known.wrappers[kind]} | tying | text)
    for section in _SECTIONS:
        if not isinstance(inner := keys.get(section) or {}, dict):
            raise ValueError(f"{section} is {_shown(inner)}, not an object")
        keys = inner | keys
    family = known.families[kind]
    return keys, known.families[family.like] if family.like else family


def _check_classes(classes: object) -> None:
    """Custom code may keep a known model_type and still build something else."""
    known = _known()
    stems = {kind.replace("_", "") for kind in known.families | known.wrappers}
    for name in classes if isinstance(classes, list) else [classes]:
        causal = _CAUSAL_CLASS.fullmatch(str(name))
        if not causal or causal[1].lower().replace("_", "") not in stems:
            raise ValueError(f"the architecture {_shown(name)} is not a causal language model that Pillars can count")


def _as_shape(name: str, keys: dict[str, Any], family: Family) -> Shape:
    read = {*_known().common, *family.reads, *family.names, *family.defaults}
    _check_structure(keys, family, understood={*read, *family.names.values(), *family.ignores})
    try:
        config, has_experts = _as_config(keys, family, read), "num_experts" in family.names
        return count_shape(name, config, is_gated=family.gated, is_chunked=family.chunked, has_experts=has_experts)
    except MissingKeyError as error:
        raise ValueError(f"it lacks {family.names.get(str(error), error)}") from error


def _check_structure(keys: dict[str, Any], family: Family, understood: set[str]) -> None:
    uncounted = re.compile(_known().uncounted, re.VERBOSE)
    for key, value in keys.items():
        if key in family.only:
            changes_structure = value is not None and value != family.only[key]
        else:
            is_structural = key in Config.__struct_fields__ or uncounted.search(key)
            changes_structure = bool(value and is_structural and key not in understood)
        if changes_structure:
            raise ValueError(
                f"{_shown(key)}: {_shown(value)} changes the {keys['model_type']} architecture "
                "in a way that Pillars does not count"
            )


def _as_config(keys: dict[str, Any], family: Family, read: set[str]) -> Config:
    own_names = {key: _own_name(key, keys, family) for key in sorted(read)}
    given = {key: keys[own] for key, own in own_names.items() if own in keys}
    if given.get("sliding_window_pattern", 1) is None:  # some versions of transformers save the default so
        del given["sliding_window_pattern"]
    values = family.defaults | given
    for key in (*_REQUIRED, *family.needs):
        if (keys | values).get(key) is None:
            raise MissingKeyError(key)
    try:
        return msgspec.convert(values, Config)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$.")
        key = re.split(r"[`\[]", place)[0]
        raise ValueError(f"{own_names[key]} cannot be {_shown(given[key])} ({cause.replace('`', '')})") from error


def _own_name(key: str, keys: dict[str, Any], family: Family) -> str:
    """A file may use the family's name or the usual one, unless the family means something else by that."""
    own = family.names.get(key, key)
    if key in (*family.names.values(), *family.ignores) or keys.get(key) is None:
        return own
    if keys.get(own) not in (None, keys[key]):
        raise ValueError(f"{own} and {key} disagree")
    return key


def _shown(value: object) -> str:
    text = json.dumps(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
