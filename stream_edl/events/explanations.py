"""Why a mention got its answer."""

from msgspec import Struct

from stream_edl.events.documents import Entity, Mention


class Evidence(Struct):
    """One feature's value, and how much it added to the candidate's score."""

    feature: str
    meaning: str
    value: float
    contribution: float


class Weighed(Struct):
    """A candidate for the name `name`. Its evidence is listed the weightiest first."""

    entity: Entity
    name: str
    score: float
    probability: float
    evidence: list[Evidence]


class Explanation(Struct):
    """A mention's candidates, the best first. `follows` is the fuller name whose answer it took, if any."""

    mention: Mention
    in_title: bool
    follows: str | None
    nil_probability: float
    candidates: list[Weighed]
