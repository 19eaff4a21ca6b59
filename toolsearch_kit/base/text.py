"""From the bytes of a user's file to text, and from text to JSON values."""

import io
import json
import re
from collections.abc import Iterator
from typing import IO, Any

# What editors, PowerShell and Excel write on Windows. With all that it knows, chardet misreads short files.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("cp874", "cp932", "gb18030", "cp949", "big5"),
)
SAMPLE_BYTES, BLOCK_BYTES = 200_000, 1_024
# ASCII is the same in most encodings, so the sample keeps only the start of each long run of it.
ASCII_RUN = re.compile(rb"(?<=[\x01-\x7f]{8})(?:[\x01-\x7f]{64}|[\x01-\x7f]{8})++")
NEXT_VALUE = re.compile(r"[^\s,\ufeff]")


def encoding_of(file: IO[bytes], *, ignore: bytes = b"") -> str:
    """The encoding of a file of any size, however late its first accent comes. The file is rewound.

    `ignore` is a pattern for bytes that say nothing about the encoding.
    """
    import chardet

    sample, after_ascii = b"", False
    while len(sample) <= SAMPLE_BYTES and (block := file.read(BLOCK_BYTES)):
        is_ascii = block.isascii() and 0 not in block  # far quicker than the pattern
        if not is_ascii:
            sample += ASCII_RUN.sub(b"", block)
        elif not after_ascii:
            sample += block[:8]
        after_ascii = is_ascii
    file.seek(0)
    sample = re.sub(ignore, b"", sample) if ignore else sample
    found = chardet.detect(sample, max_bytes=SAMPLE_BYTES, include_encodings=ENCODINGS, compat_names=False)
    return "utf-8" if found["encoding"] in (None, "ascii") else str(found["encoding"])


def decode(data: bytes) -> str:
    """The text in a file's content."""
    try:
        return data.decode(encoding_of(io.BytesIO(data)))
    except UnicodeDecodeError as error:
        raise ValueError(f"byte {error.start}: not text in a known encoding. Save it as UTF-8.") from None


def json_values(text: str) -> Iterator[tuple[int, Any]]:
    """Each JSON value in `text`, with the line where it starts. One may follow another, as in JSON Lines."""
    decoder = json.JSONDecoder()
    line, start, end = 1, 0, 0
    while found := NEXT_VALUE.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        value, end = decoder.raw_decode(text, start)
        yield line, value
