import pytest

from stream_edl.errors import EdlError
from stream_edl.evaluation.identity import Identities
from stream_edl.evaluation.labels import PLACE, Corpus, Label, Labelled
from stream_edl.evaluation.report import changes, evaluate

TEXT = "The Port of Velmora paid Tarn Mills’s founder Ilse Vantorre for the ferry to Oskel."


def label(name, entity, **rest):
    return Label(TEXT.index(name), TEXT.index(name) + len(name), entity, **rest)


def corpus(*labels, **rest):
    return Corpus("test", {"a": Labelled("a", TEXT, labels, **rest)})


def score(gold, system, measure="named links"):
    scores = evaluate(*Identities("none").unify(gold, system)).scores
    return next(score for score in scores if (score.measure, score.subset) == (measure, "all"))


def counts(gold, system):
    """Right, wrong and missed links."""
    found = score(gold, system)
    right = round(found.recall * found.gold)
    return right, found.system - right, found.gold - right


PORT = label("Port of Velmora", "Q1", parts=(label("Velmora", "Q2"),))


@pytest.mark.parametrize(
    ("gold", "answers", "expected"),
    [
        ([PORT], [label("Port of Velmora", "Q1")], (1, 0, 0)),
        ([PORT], [label("Velmora", "Q2")], (1, 0, 0)),
        ([PORT], [label("Velmora", "Q9")], (0, 1, 1)),
        ([PORT], [label("Port of Velmora", "Q1"), label("Velmora", "Q9")], (1, 0, 0)),
        ([PORT], [label("Port of Velmora", "Q9"), label("Velmora", "Q2")], (1, 0, 0)),
        ([PORT], [], (0, 0, 1)),
        ([label("Tarn Mills", "Q3")], [label("Tarn Mills’s", "Q3")], (1, 0, 0)),
        ([label("Tarn Mills", "Q3")], [label("Tarn", "Q3")], (0, 1, 1)),
        ([label("Oskel", None)], [label("Oskel", "Q4")], (0, 1, 0)),
        ([label("Oskel", "Q4")], [label("Oskel", None)], (0, 0, 1)),
        ([label("Oskel", "Q4", counted=False)], [label("Oskel", "Q9")], (0, 0, 0)),
        ([label("ferry", "Q5")], [label("founder", "Q6")], (0, 0, 0)),
        ([label("Oskel", "Q4", title="Oskel")], [label("Oskel", "enwiki:Oskel")], (1, 0, 0)),
        ([label("Oskel", "enwiki:Oskel")], [label("Oskel", "Q4", title="Oskel")], (1, 0, 0)),
        ([label("Oskel", "Q4", title="Oskel")], [label("Oskel", "Q9", title="Oskel")], (0, 1, 1)),
        ([label("Oskel", "Q4", title="Oskel")], [label("Oskel", "crm-7", title="Oskel")], (0, 1, 1)),
        ([label("Oskel", None, title="Oskel")], [label("Oskel", "enwiki:Oskel")], (0, 1, 0)),
    ],
)
def test_named_links(gold, answers, expected):
    assert counts(corpus(*gold), corpus(*answers)) == expected


def test_answers_outside_the_labelled_span_are_not_judged():
    assert counts(corpus(PORT, scope=(0, 20)), corpus(label("Velmora", "Q2"), label("Oskel", "Q4"))) == (
        1,
        0,
        0,
    )


def test_types_and_clusters_that_the_gold_leaves_open_are_not_judged():
    gold = corpus(label("Oskel", "Q4", type=PLACE), label("Ilse", None), label("Vantorre", None))
    nil = {"type": "PER", "cluster": "one"}
    system = corpus(
        label("Oskel", "Q4", type="GPE"), label("Ilse", None, **nil), label("Vantorre", None, **nil)
    )
    assert [score(gold, system, measure).value for measure in ("NERC", "CEAFm", "B-cubed+")] == [1, 1, 1]


@pytest.mark.parametrize(
    ("expected", "answer", "kind"),
    [
        (label("Oskel", "Q4"), label("Oskel", "Q9"), "wrong entity"),
        (label("Oskel", "Q4"), label("Oskel", None), "NIL for an entity"),
        (label("Oskel", None), label("Oskel", "Q4"), "entity for a NIL"),
        (label("Oskel", "Q4", type="GPE"), label("Oskel", "Q4", type="PER"), "wrong type"),
        (label("Tarn Mills", "Q3"), label("Mills", "Q3"), "wrong boundary"),
        (label("Oskel", "Q4"), None, "missed mention"),
        (None, label("Oskel", "Q4"), "spurious link"),
    ],
)
def test_each_mistake_has_one_kind(expected, answer, kind):
    report = evaluate(corpus(*filter(None, [expected])), corpus(*filter(None, [answer])))
    assert [(mistake.kind, mistake.count) for mistake in report.mistakes] == [(kind, 1)]


def run(documents, is_right):
    answers = (
        Labelled(str(n), TEXT, (label("Oskel", "Q4" if is_right(n) else "Q9"),)) for n in range(documents)
    )
    return Corpus("run", {document.id: document for document in answers})


def test_interval_is_the_binomial_one_when_each_document_has_one_mention():
    found = score(run(100, lambda n: True), run(100, lambda n: n % 2))
    assert (found.low, found.value, found.high) == pytest.approx((0.402, 0.5, 0.598), abs=0.015)


def test_paired_interval_shows_a_gain_that_separate_intervals_would_hide():
    gain = changes(run(100, lambda n: True), run(100, lambda n: n < 50), run(100, lambda n: n < 58))[0]
    assert (gain.before, gain.after) == pytest.approx((0.5, 0.58))
    assert 0 < gain.low < 0.08 < gain.high < 0.15


def test_a_missing_document_or_another_text_is_an_error():
    with pytest.raises(EdlError, match="no result for document 'a'"):
        evaluate(corpus(), Corpus("run", {"b": Labelled("b", "Other.")}))
    with pytest.raises(EdlError, match="one text in test, another in run"):
        evaluate(corpus(), Corpus("run", {"a": Labelled("a", "Other.")}))
