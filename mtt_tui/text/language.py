"""Language tags, as Mix, Rasa and operating systems write them."""

from functools import lru_cache

_TWO_LETTER_CODES = {
    "afr": "af", "ara": "ar", "arb": "ar", "aze": "az", "azj": "az", "ben": "bn", "bul": "bg", "cat": "ca",
    "ces": "cs", "chi": "zh", "cmn": "zh", "cym": "cy", "cze": "cs", "dan": "da", "deu": "de", "dut": "nl",
    "ell": "el", "eng": "en", "est": "et", "eus": "eu", "fas": "fa", "fil": "tl", "fin": "fi", "fra": "fr",
    "fre": "fr", "ger": "de", "glg": "gl", "gre": "el", "guj": "gu", "heb": "he", "hin": "hi", "hrv": "hr",
    "hun": "hu", "ind": "id", "isl": "is", "ita": "it", "jpn": "ja", "kan": "kn", "kaz": "kk", "khm": "km",
    "kor": "ko", "lao": "lo", "lav": "lv", "lit": "lt", "mal": "ml", "mar": "mr", "msa": "ms", "mya": "my",
    "nb": "no", "nld": "nl", "nob": "no", "nor": "no", "pol": "pl", "por": "pt", "ron": "ro", "rus": "ru",
    "slk": "sk", "slv": "sl", "spa": "es", "srp": "sr", "swa": "sw", "swe": "sv", "tam": "ta", "tel": "te",
    "tgl": "tl", "tha": "th", "tur": "tr", "ukr": "uk", "urd": "ur", "vie": "vi", "zho": "zh", "zlm": "ms",
    "zsm": "ms",
}  # fmt: skip


@lru_cache(maxsize=256)
def language_code(tag: str | None) -> str:
    """`en` for `eng-USA`, `en_US` or no tag. A language with no two-letter code keeps its own: `yue`."""
    language = (tag or "").strip().lower().replace("_", "-").partition("-")[0]
    return _TWO_LETTER_CODES.get(language, language) or "en"
