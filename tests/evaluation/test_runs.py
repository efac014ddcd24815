from stream_edl.evaluation.labels import Corpus, Label, Labelled
from stream_edl.evaluation.runs import compare


def run(*answers, text="Text."):
    """An answer is a QID, the name of a cluster, or None for no mention."""
    labels = tuple(
        Label(n, n + 1, answer, "Oskel")
        if answer[0] == "Q"
        else Label(n, n + 1, None, "Quill", cluster=answer)
        for n, answer in enumerate(answers)
        if answer
    )
    return Corpus("run", {"a": Labelled("a", text, labels)})


def test_links_gained_lost_and_changed():
    found = compare(
        run("Q1", "Q1", "Q1", "Q2", "x", None, "Q3"), run("Q1", "Q5", "Q5", "x", "Q4", "Q4", None), 1
    )
    assert (found.links_kept, found.links_changed, found.links_gained, found.links_lost) == (1, 2, 2, 2)
    (case,) = next(kind.commonest for kind in found.changes if kind.kind == "link changed")
    assert (case.count, case.first, case.second, case.start) == (2, "“Oskel” = Q1", "“Oskel” = Q5", 1)


def test_clusters_are_compared_by_their_members():
    found = compare(run(*"aaabcdd"), run(*"vvwxxyy"), 5)
    assert [(split.cluster, split.parts) for split in found.splits] == [("a", {"v": 2, "w": 1})]
    assert [(merge.cluster, merge.parts) for merge in found.merges] == [("x", {"b": 1, "c": 1})]
    assert found.changes == []


def test_a_document_whose_text_changed_is_counted_and_not_compared():
    found = compare(run("Q1"), run("Q2", text="Corrected."), 5)
    assert (found.documents, found.text_changed, found.links_changed) == (0, 1, 0)


def test_links_in_titles_are_compared():
    headline = Labelled("a", "Text.", title_labels=(Label(0, 5, "Q1"),))
    assert compare(Corpus("run", {"a": headline}), run(), 5).links_lost == 1
