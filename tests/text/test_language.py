import pytest

from stream_edl.text.language import is_english
from stream_edl.text.tokens import tokenize


@pytest.mark.parametrize(
    "text",
    [
        "",
        "KENYA AND BRAZIL SIGN COFFEE DEAL",
        "Bayer Leverkusen 2 Real Sociedad 1\n" * 30,
        "Jan van der Berg, Luis de la Torre, Ana dos Reis, Ute von der Au, Eva van den Bos\n" * 9,
        "The mayor said that the bridge over the river would open in the spring, after two years of work.",
        "Net profit 3 mln vs 2 mln, sales 40 mln vs 31 mln, avg shares 5 mln vs 4 mln",
        'The sign read "свобода и мир", and the crowd that had come to the square was quiet all day.',
    ],
)
def test_english_and_doubtful_text_passes(text):
    assert is_english(tokenize(text))


@pytest.mark.parametrize(
    "text",
    [
        "Die Stadt will die neue Brücke im Frühjahr eröffnen, und der Verkehr soll nicht mehr durch.",
        "Ab Mai soll es wieder Geld für den Bau von Brücken geben. Die Stadt will es diesmal besser machen.",
        "Le maire a annoncé que le pont sur la rivière ouvrira au printemps, après deux ans de travaux.",
        "El alcalde dijo que el nuevo puente sobre el río se abrirá en primavera, tras dos años de obras.",
        "Мэр сказал, что новый мост через реку откроется весной после двух лет работ.",
        "市长表示，经过两年的施工，横跨河流的新桥将于明年春天开通，届时市中心的交通将会得到明显改善。",
    ],
)
def test_other_languages_are_marked(text):
    assert not is_english(tokenize(text))
