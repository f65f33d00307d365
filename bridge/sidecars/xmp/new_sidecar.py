"""What a new sidecar starts with. Editors read it instead of the other places, so it repeats what they hold."""

from dataclasses import replace
from functools import cache

from bridge.sidecars.ownership.journal import fingerprint
from bridge.sidecars.sources import Source, Sources
from bridge.sidecars.xmp import keywords, people
from bridge.sidecars.xmp.dialects import LIGHTROOM
from bridge.sidecars.xmp.packet import BLANK, Document

_PLACE_AND_CREDIT = "AuthorsPosition CaptionWriter City Country Credit Headline Instructions Source State Transmission"
# From inside a photo, what describes it. The rest is about the file's own bytes, such as depth maps and gain maps.
_DESCRIPTIVE = (
    *(f"dc:{name}" for name in ("contributor", "creator", "description", "publisher", "rights", "title")),
    *(f"photoshop:{name}" for name in _PLACE_AND_CREDIT.split()),
    *("xmpRights:", "Iptc4xmpCore:", "Iptc4xmpExt:", "plus:", "exif:GPS"),
    *("mwg-rs:", "MP:", "digiKam:", "acdsee:", "photomechanic:"),
)
# From another sidecar, everything but one editor's develop settings and bookkeeping, and what we write ourselves.
_NOT_COPIED = (
    *("rdf:", "crs:", "darktable:", "xmpMM:", "photoshop:SidecarForExtension", "photoshop:EmbeddedXMPDigest"),
    *("cullbridge:", "xmp:Rating", "xmp:Label", "photoshop:LabelColor", "xmpDM:pick", "xmpDM:good", "xmp:MetadataDate"),
    *(keywords.FLAT, keywords.TREE),
)

# darktable skips a sidecar in Lightroom's name that another program signed. Otherwise it would misread the stars,
# and version 4.2 would shift the colours of the RAW.
_SIGNED = BLANK.replace(
    b'about="">',
    b"""about="" xmlns:xmpMM="http://ns.adobe.com/xap/1.0/mm/"
    xmlns:stEvt="http://ns.adobe.com/xap/1.0/sType/ResourceEvent#">
   <xmpMM:History>
    <rdf:Seq>
     <rdf:li stEvt:action="saved" stEvt:softwareAgent="Cullbridge" stEvt:changed="/metadata"/>
    </rdf:Seq>
   </xmpMM:History>""",
)


@cache
def _start(dialect: str, raw_suffix: str) -> Document:
    document = Document(_SIGNED if dialect == LIGHTROOM else BLANK)
    document.set("photoshop:SidecarForExtension", raw_suffix[1:].upper() or None)
    document.digest()  # which its copies then know
    return document


def begin(sources: Sources, target: Source) -> Document:
    if target.inside:
        return Document()
    raws = (file.suffix for file in target.files if file.is_raw and target.dialect == LIGHTROOM)
    document, lists = _start(target.dialect, next(raws, "")).copy(), []
    for source in sources.all:
        donor, record = source.document, source.record or source.inherited
        if not donor or source is target or not source.files[0].is_namesake(target.files[0]):
            continue
        if source.entry.disposable and source.entry.digest == fingerprint(source.data):
            continue  # it only repeats the others, perhaps as they once were
        if record and (record.regions or record.people):
            people.update(donor := donor.copy(), replace(record), [])
        document.borrow(donor, _DESCRIPTIVE if source.inside else None, _NOT_COPIED)
        lists.append(keywords.theirs(donor, record))
    keywords.merge(document, lists)
    return document
