"""Turns an Outlook message (msg) into an ordinary e-mail."""

import re
import struct
from collections.abc import Iterator
from dataclasses import replace
from email.message import EmailMessage
from email.policy import EmailPolicy
from email.utils import format_datetime
from pathlib import Path

import olefile
from oxmsg import Message as Outlook
from oxmsg.attachment import Attachment
from oxmsg.storage import Storage, Stream

from deckhand.files import decoding

# The numbers of properties, from Microsoft's MS-OXPROPS.
_RECIPIENT_KIND, _SHORT_FILE_NAME, _DISPLAY_NAME, _CONTENT_ID = 0x0C15, 0x3704, 0x3001, 0x3712
_RICH_BODY = 0x1009
_MESSAGE_CODE_PAGE, _INTERNET_CODE_PAGE = 0x3FFD, 0x3FDE
# The types of property for text in one of Windows' code pages, and in Unicode.
_NARROW, _WIDE = 0x1E, 0x1F
_WINDOWS_PAGES = (874, 932, 936, 949, 950, *range(1250, 1259))
_RECIPIENTS = {1: "To", 2: "Cc", 3: "Bcc"}
_PROPERTIES = "__properties_version1.0"


def load(path: Path, policy: "EmailPolicy[EmailMessage]") -> EmailMessage:
    with olefile.OleFileIO(str(path), raise_defects=olefile.DEFECT_INCORRECT) as container:
        root = Storage.from_ole(container)
    return _as_email(Outlook(_in_unicode(root, _encoding(root))), policy)


def _encoding(root: Storage) -> str:
    properties = Outlook(root).properties
    for number in (_MESSAGE_CODE_PAGE, _INTERNET_CODE_PAGE):
        if (page := properties.int_prop_value(number)) in _WINDOWS_PAGES:
            return f"cp{page}"
    return decoding.detect(decoding.sample_of([b"\n".join(_narrow_texts(root))]))[0]


def _is_narrow(stream: Stream) -> bool:
    return re.fullmatch(rf"__substg1\.0_[\dA-F]{{4}}{_NARROW:04X}", stream.name) is not None


def _narrow_texts(storage: Storage) -> Iterator[bytes]:
    yield from (stream.bytes_.rstrip(b"\0") for stream in filter(_is_narrow, storage.streams))
    for inner in storage.storages:
        yield from _narrow_texts(inner)


def _in_unicode(storage: Storage, encoding: str) -> Storage:
    """oxmsg takes an older message's subject, names and HTML for Latin letters."""
    streams = []
    for stream in storage.streams:
        path, data = stream.path, stream.bytes_
        if _is_narrow(stream):
            path = f"{path[:-4]}{_WIDE:04X}"
            data = data.decode(encoding, "replace").encode("utf-16-le")
        elif stream.name == _PROPERTIES:
            for text in filter(_is_narrow, storage.streams):
                number = int(text.name[-8:-4], 16)
                old, new = (struct.pack("<HH", kind, number) for kind in (_NARROW, _WIDE))
                data = data.replace(old, new)
        streams.append(Stream(path, data))
    inner = tuple(_in_unicode(one, encoding) for one in storage.storages)
    return replace(storage, streams=tuple(streams), storages=inner)


def _as_email(source: Outlook, policy: "EmailPolicy[EmailMessage]") -> EmailMessage:
    mail = EmailMessage(policy)
    for name, value in _headers(source).items():
        if value:
            mail[name] = " ".join(value.replace("\0", "").split())
    if source.message_class.rstrip("\0").lower() == "ipm.note.smime":
        mail["Content-Type"] = "application/pkcs7-mime"
        return mail
    html = _html(source)
    text = (html or source.body or "").rstrip("\0")
    if not text and source.properties.binary_prop_value(_RICH_BODY):
        text = "[The body is kept only as Outlook's rich text, which was not read.]"
    mail.set_content(text, subtype="html" if html else "plain")
    for attachment in source.attachments:
        _attach(attachment, mail, policy)
    return mail


def _html(source: Outlook) -> str | None:
    try:
        return source.html_body  # type: ignore[no-any-return]
    except (UnicodeError, LookupError):  # the plain body is in Unicode, whatever this one claims
        return None


def _headers(source: Outlook) -> dict[str, str | None]:
    people: dict[str, list[str]] = {name: [] for name in _RECIPIENTS.values()}
    for person in source.recipients:
        kind = _RECIPIENTS.get(person.properties.int_prop_value(_RECIPIENT_KIND), "To")
        address = person.email_address
        people[kind].append(address if person.name == address else f"{person.name} <{address}>")
    return {
        "From": source.sender,
        **{name: ", ".join(listed) for name, listed in people.items()},
        "Date": source.sent_date and format_datetime(source.sent_date),
        "Subject": source.subject,
    }


def _attach(
    attachment: Attachment, mail: EmailMessage, policy: "EmailPolicy[EmailMessage]"
) -> None:
    def text(number: int) -> str:
        return " ".join((attachment.properties.str_prop_value(number) or "").strip("\0").split())

    name = attachment.file_name or text(_SHORT_FILE_NAME) or text(_DISPLAY_NAME) or "attachment"
    name = "".join(c if c.isprintable() else " " for c in name).strip()
    if attachment.file_bytes is not None:
        is_picture = (attachment.mime_type or "").startswith("image/")
        kind = ("image", "unknown") if is_picture else ("application", "octet-stream")
        cid = text(_CONTENT_ID) or None
        mail.add_attachment(attachment.file_bytes, *kind, filename=name, cid=cid)
    elif inner := _attached_message(attachment):
        mail.add_attachment(
            _as_email(inner, policy), filename=re.sub(r"(\.msg|\.eml)?$", ".eml", name, count=1)
        )
    else:
        remark = f"{name} is a link or an embedded object, whose content was not read."
        mail.add_attachment(remark, filename=f"{name}.txt")


def _attached_message(attachment: Attachment) -> Outlook | None:
    """oxmsg reads only the outer message, whose list of properties begins 8 bytes later."""
    for storage in attachment._storage.storages:
        if any(stream.name == _PROPERTIES for stream in storage.streams):
            streams = tuple(
                replace(s, bytes_=bytes(8) + s.bytes_) if s.name == _PROPERTIES else s
                for s in storage.streams
            )
            return Outlook(replace(storage, streams=streams))
    return None
