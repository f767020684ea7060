"""WhatsApp's exported chats, as Android and iOS write them."""

import re

from tcda_pyg.formats.nesting import Row
from tcda_pyg.formats.reading import Reading

_DAY = r"\d{1,4}[-./] ?\d\d?[-./] ?\d{1,4}\.?"
_WHEN = _DAY + r",?\s[^\d\s]{0,2}\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s[\w. \xa0\u202f]{2,5}?)?"
_START = re.compile(rf"^\u200e?(?:\[({_WHEN})\]\s|({_WHEN})\s[-–]\s)", re.MULTILINE)
_SAID = re.compile(r"([^\n]*?):\s(.*)", re.DOTALL)
# iOS starts what it wrote itself, such as "image omitted", with an invisible mark.
_NO_TEXT = re.compile(
    r"\u200e.*|<[^\W\d][^<>\n]*>|(?:This message was|You) deleted(?: this message)?\.?"
)


def is_whatsapp(text: str) -> bool:
    """Tell a chat, in which most dated lines name a speaker, from a log or a diary."""
    lines = list(filter(str.strip, text[:100_000].split("\n")))
    if not any(map(_START.match, lines[:2])):
        return False
    starts = filter(None, map(_START.match, lines))
    said = [bool(_SAID.match(start.string, start.end())) for start in starts]
    # A group's chat opens with any number of notices.
    talk = said[said.index(True) :] if sum(said) > 1 else said
    return 2 * sum(talk) > len(talk)


def whatsapp_rows(text: str, reading: Reading) -> list[Row]:
    starts = list(_START.finditer(text))
    if text[: starts[0].start()].strip():
        reading.notes.append("the text before the first message was passed over")
    rows, line, counted = [], 1, 0
    for start, end in zip(starts, [*(s.start() for s in starts[1:]), len(text)], strict=True):
        line, counted = line + text.count("\n", counted, start.start()), start.start()
        if not (said := _SAID.match(text, start.end(), end)):
            reading.repairs["notices and deleted items with no text passed over"] += 1
            continue
        speaker, message = said[1], said[2].strip()
        fields = {"date": start[1] or start[2], "speaker": speaker.strip("\u200e\u202a\u202c")}
        fields["message"] = "" if _NO_TEXT.fullmatch(message) else message
        rows.append(Row(f"line {line}", fields))
    return rows
