import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream_edl.events.clusters import CONTEXT_BYTES
from stream_edl.nil.context import ROWS, SLOTS, TOPICS, absorbed, likeness
from stream_edl.nil.mentions import unknown_mentions
from tests.nil.newsroom import STRIKER, SURGEON, linked

CONTEXTS = st.binary(min_size=CONTEXT_BYTES, max_size=CONTEXT_BYTES)


def context(marked):
    return unknown_mentions(linked("a", marked))[0].context


@given(CONTEXTS, CONTEXTS)
def test_the_cosine_is_that_of_the_topics(one, other):
    a, b = (np.frombuffer(each, np.int8, TOPICS).astype(float) for each in (one, other))
    assert likeness(one, other)[0] == pytest.approx(a @ b / max(np.linalg.norm(a) * np.linalg.norm(b), 1))


@given(st.lists(CONTEXTS, min_size=2, max_size=8))
def test_a_clusters_context_is_bounded_and_its_topic_is_the_mean(contexts):
    held = contexts[0]
    for number, each in enumerate(contexts[1:], 2):
        held = absorbed(held, each, number).tobytes()
    mean = np.mean([np.frombuffer(each, np.int8, TOPICS) for each in contexts], axis=0)
    assert len(held) <= TOPICS + 4 * SLOTS * ROWS
    assert np.abs(np.frombuffer(held, np.int8, TOPICS) - mean).max() <= len(contexts) / 2


def test_texts_on_one_subject_are_the_more_alike():
    surgeon, again, striker = (context(text.format("Ada Obi")) for text in (*SURGEON[:2], STRIKER[0]))
    (cosine, _, *shared), (other_cosine, _, *other_shared) = (
        likeness(surgeon, again),
        likeness(surgeon, striker),
    )
    assert cosine > 0.5 > other_cosine
    assert sum(shared) > sum(other_shared) == 0


def test_the_name_itself_is_no_context():
    assert context("[Rose Baker] and [Rose Baker].") == bytes(CONTEXT_BYTES)


@given(st.text(st.characters(codec="utf-8", exclude_characters="[]"), max_size=40), st.integers(0, 40))
def test_any_span_has_a_context(text, cut):
    assert len(context(f"{text[:cut]}[{text[cut:]} ]{text}")) == CONTEXT_BYTES
