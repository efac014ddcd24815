"""Why each mention got its answer."""

from stream_edl.events.documents import Mention
from stream_edl.events.explanations import Evidence, Explanation, Weighed
from stream_edl.kb.store import KnowledgeBase
from stream_edl.linking.features import MEANINGS
from stream_edl.linking.model import features_of
from stream_edl.linking.network import Network, contributions
from stream_edl.linking.ranker import Ranking
from stream_edl.linking.reading import Reading
from stream_edl.mentions.composite import END, START


def explain(
    reading: Reading,
    ranking: Ranking,
    network: Network,
    answers: list[tuple[Mention, int, int]],
    kb: KnowledgeBase,
) -> list[Explanation]:
    """`answers` holds each mention, its number, and the number of the mention whose candidates decided it."""
    scene, whole = ranking.scene, reading.whole
    features = features_of(network)
    values = ranking.features[network.rows].T.astype(float).round(3).tolist()
    shares = contributions(network, ranking.features).T.astype(float).round(3).tolist()
    weighed = []
    for c, entity in enumerate(kb.entities(scene.pool.records["row"].tolist())):
        evidence = [
            Evidence(feature, MEANINGS[feature], value, share)
            for feature, value, share in zip(features, values[c], shares[c], strict=True)
        ]
        evidence.sort(key=lambda item: -abs(item.contribution))
        form = scene.names.forms[scene.pool.form[c]]
        score, probability = round(float(ranking.scores[c]), 3), round(float(scene.belief[c]), 3)
        weighed.append(Weighed(entity, whole[form[START] : form[END]], score, probability, evidence))
    explanations = []
    for mention, number, decider in answers:
        name = scene.names.name_of[decider]
        first, stop = scene.pool.bounds[name : name + 2]
        lead = scene.names.lead[name]
        keys = scene.names.keys[scene.names.first_form[[number, lead]]]
        explanations.append(
            Explanation(
                mention,
                in_title=bool(reading.offsets[number, 0] < reading.body),
                follows=whole[slice(*reading.offsets[lead])] if keys[0] != keys[1] else None,
                nil_probability=round(max(1 - float(scene.belief[first:stop].sum()), 0), 3),
                candidates=sorted(weighed[first:stop], key=lambda candidate: -candidate.score),
            )
        )
    return explanations
