"""Content keys: the first 16 hexadecimal digits of SHA-256 over canonical JSON."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any


def content_key(value: Any) -> str:
    canonical = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(canonical.encode("utf-8", "surrogatepass")).hexdigest()[:16]


def prompt_key(initial_prompt: Any, input_elements: Any) -> str:
    """A prompt's name and description are not part of its identity."""
    return content_key({"initial_prompt": initial_prompt, "input_elements": input_elements})


def configuration_key(settings: Mapping[str, Any]) -> str:
    """The label is part of a configuration's identity; `base_files` is not."""
    return content_key({name: value for name, value in settings.items() if name != "base_files"})
