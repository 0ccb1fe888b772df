"""The TOML files that users write: database settings, prices and config.toml."""

from pathlib import Path
from typing import Any

from slowtui.store.base.errors import RefusedError, StoreError
from slowtui.store.base.files import read_bytes


def read_toml(path: Path) -> dict[str, Any]:
    """A failure names the place in the file but quotes none of it: it may hold a password."""
    import tomllib  # most starts read no such file

    try:
        return tomllib.loads(read_bytes(path).decode("utf-8-sig"))
    except FileNotFoundError:
        message = "no such file"
    except RefusedError as error:
        message = str(error)
    except UnicodeDecodeError:
        message = "not UTF-8 text (UTF-16, perhaps). Save it as UTF-8."
    except (ValueError, RecursionError) as error:
        message = f"not valid TOML: {error}. Look for missing or curly quotes, and no-break spaces."
    raise StoreError(f"{path}: {message}")
