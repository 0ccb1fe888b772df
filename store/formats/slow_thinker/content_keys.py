"""What the keys of a prompt and of a configuration are the hash of."""

from collections.abc import Mapping
from typing import Any

from slowtui.store.base.ids import content_key


def prompt_key(initial_prompt: Any, input_elements: Any) -> str:
    """A prompt's name and description are not part of its identity."""
    return content_key({"initial_prompt": initial_prompt, "input_elements": input_elements})


def configuration_key(settings: Mapping[str, Any]) -> str:
    """The label is part of a configuration's identity; `base_files` is not."""
    return content_key({name: value for name, value in settings.items() if name != "base_files"})
