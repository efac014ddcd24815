"""What the entity labels of other tools and corpora mean here."""

from stream_edl.text.kinds import Kind

NOT_NAMES = frozenset({"CARDINAL", "DATE", "MONEY", "NUM", "ORDINAL", "PERCENT", "QUANTITY", "TIME"})

_LABELS = {
    Kind.PER: "PER PERSON MUSICALARTIST POLITICIAN RESEARCHER SCIENTIST WRITER",
    Kind.ORG: "ORG ORGANISATION ORGANIZATION BAND COMPANY CORPORATION GROUP POLITICALPARTY UNIVERSITY",
    Kind.GPE: "GPE COUNTRY",
    Kind.LOC: "LOC LOCATION PLACE",
    Kind.FAC: "FAC FACILITY",
    Kind.MISC: "MISC ALBUM AWARD BOOK CREATIVE-WORK EVENT LANGUAGE LAW NORP POEM PRODUCT SONG WORK_OF_ART",
}
_KINDS = {label: kind for kind, labels in _LABELS.items() for label in labels.split()}


def kind_of(label: str) -> Kind:
    """The kind for a label in any case, or UNKNOWN."""
    return _KINDS.get(label.upper(), Kind.UNKNOWN)
