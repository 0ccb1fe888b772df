"""Every format that is recognised by the shape of a JSON file."""

from slowtui.store.formats import debate, llm_council, mallm

FILE_FORMATS = (
    llm_council.FILE_FORMAT,
    mallm.FILE_FORMAT,
    debate.FILE_FORMAT,
)
