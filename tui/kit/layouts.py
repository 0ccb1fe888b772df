"""Keyboard layouts without Latin letters. On them, a key is known by where it is."""

# Each layout's characters, over those of the same keys on a US keyboard.
_LAYOUTS = {
    "Russian": (
        "йцукенгшщзхъфывапролджэячсмитьбюЙЦУКЕНГШЩЗФЫВАПРОЛДЖЯЧСМИТЬ",
        "qwertyuiop[]asdfghjkl;'zxcvbnm,.QWERTYUIOPASDFGHJKL:ZXCVBNM",
    ),
    "Ukrainian, where it differs": ("іїєІ", "s]'S"),
    "Greek": (
        "ςερτυθιοπασδφγηξκλζχψωβνμΕΡΤΥΘΙΟΠΑΣΔΦΓΗΞΚΛΖΧΨΩΒΝΜ",
        "wertyuiopasdfghjklzxcvbnmERTYUIOPASDFGHJKLZXCVBNM",
    ),
    "Hebrew": ("קראטוןםפשדגכעיחלךףזסבהנמצתץ", "ertyuiopasdfghjkl;zxcvbnm,."),
}
_LATIN = str.maketrans(*map("".join, zip(*_LAYOUTS.values(), strict=True)))


def in_latin(key: str) -> str:
    """The name of the key in the same place on a US keyboard. Any other name stays as it is."""
    return key.translate(_LATIN)
