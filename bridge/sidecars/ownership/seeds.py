"""What a new sidecar starts with. Editors read it instead of the other places, so it repeats what they hold."""

from functools import cache

from bridge.sidecars.ownership.sources import Source, Sources
from bridge.sidecars.xmp import keywords
from bridge.sidecars.xmp.dialects import LIGHTROOM
from bridge.sidecars.xmp.packet import BLANK, Document

_PLACE_AND_CREDIT = "AuthorsPosition CaptionWriter City Country Credit Headline Instructions Source State Transmission"
_DESCRIPTIVE = (
    *(f"dc:{name}" for name in ("contributor", "creator", "description", "publisher", "rights", "title")),
    *(f"photoshop:{name}" for name in _PLACE_AND_CREDIT.split()),
    *("xmpRights:", "Iptc4xmpCore:", "Iptc4xmpExt:", "plus:", "exif:GPS"),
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


def seed(sources: Sources, target: Source) -> Document:
    if target.inside:
        return Document()
    raws = (file.suffix for file in target.files if file.is_raw and target.dialect == LIGHTROOM)
    document, lists = _start(target.dialect, next(raws, "")).copy(), []
    for source in sources.all:
        if source.document and source is not target and source.files[0].is_namesake(target.files[0]):
            document.borrow(source.document, _DESCRIPTIVE)
            lists.append(keywords.theirs(source.document, source.ledger or source.inherited))
    keywords.merge(document, lists)
    return document
