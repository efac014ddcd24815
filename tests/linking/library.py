"""A small extract with the entities of the papers' examples. Its texts were written for these tests."""

import json
import lzma
import re

# title: description, inlinks, coordinates, categories, lead
PAGES = {
    "Portland, Oregon": ("city in Oregon", 900, (45.5, -122.7), ["Cities"], "It lies on the Willamette."),
    "Portland, Maine": ("city in Maine", 500, (43.7, -70.3), ["Cities"], "Lobster boats fill Casco Bay."),
    "Oregon": ("state of the United States", 950, (44.0, -120.5), ["States"], ""),
    "Maine": ("state of the United States", 920, (45.4, -69.0), ["States"], ""),
    "Kennebunk": ("town", 40, (43.4, -70.5), [], ""),
    "Beaverton": ("town", 45, (45.5, -122.8), [], ""),
    "Appleton, Wisconsin": ("city in Wisconsin", 90, (44.3, -88.4), ["Cities"], "It has paper mills."),
    "Appleton, New York": ("hamlet in New York", 9, (43.3, -78.6), [], "It has orchards."),
    "Hillary Clinton": ("American politician", 400, None, ["Senators"], "She is a diplomat."),
    "Bill Clinton": ("American politician", 800, None, ["Presidents"], "He governed Arkansas."),
    "Clinton, Iowa": ("city in Iowa", 30, (41.8, -90.2), ["Cities"], ""),
    "American Film Institute": ("film organization", 300, None, ["Film"], "It preserves cinema."),
    "AFI (band)": ("rock band", 200, None, ["Bands"], "They play punk."),
    "Bordeaux": ("city in France", 600, (44.8, -0.6), ["Cities"], "Trams cross the Garonne."),
    "Bordeaux wine": ("wine of France", 250, None, ["Wine"], "Merchants sell its vintages by the bottle."),
    "Tom Bradley": ("American politician", 120, None, ["Mayors"], "He was a mayor."),
    "Bradley effect": ("theory of opinion polls", 50, None, ["Polls"], "Voters mislead pollsters."),
    "Brindle Shipping": ("shipping company", 60, None, ["Corporate governance"], "It pays dividends."),
    "Board of directors": ("", 200, None, ["Corporate governance"], "A board of directors runs a company."),
    "Breakfast": ("", 150, None, ["Meals"], "A breakfast is a meal."),
    "Lunch": ("", 140, None, ["Meals"], "A lunch is a meal."),
    "Yesterday (song)": ("song", 130, None, ["Corporate governance"], "It is a ballad."),
}
ANCHORS = [
    ("Portland", "Portland, Oregon", 60),
    ("Portland", "Portland, Maine", 35),
    ("Appleton", "Appleton, Wisconsin", 20),
    ("Appleton", "Appleton, New York", 2),
    ("Clinton", "Bill Clinton", 50),
    ("Clinton", "Hillary Clinton", 10),
    ("Clinton", "Clinton, Iowa", 4),
    ("AFI", "AFI (band)", 30),
    ("AFI", "American Film Institute", 15),
    ("Bradley", "Tom Bradley", 9),
    ("Yesterday", "Yesterday (song)", 30),
    *[(title.lower(), title, 30) for title in ("Board of directors", "Breakfast", "Lunch")],
    *[(title, title, 25) for title in PAGES if title not in ("Board of directors", "Breakfast", "Lunch")],
]
LINKS = [("Portland, Oregon", "Oregon"), ("Portland, Maine", "Maine"), ("Kennebunk", "Maine")]
SENTENCES = [
    "The lobster boats came home to [Portland|Portland, Maine] from [Kennebunk|Kennebunk] in [Maine|Maine].",
    "The Willamette flooded [Portland|Portland, Oregon] and [Beaverton|Beaverton] in [Oregon|Oregon].",
    "The diplomat [Hillary Clinton|Hillary Clinton] met [Tom Bradley|Tom Bradley] in [Bordeaux|Bordeaux].",
    "The punk band [AFI|AFI (band)] played rock for [Bill Clinton|Bill Clinton] in [Oregon|Oregon].",
    "A cinema prize from [AFI|American Film Institute] went to a film about [Clinton|Hillary Clinton].",
]


def paragraph(marked):
    text, links = "", []
    for plain, name, title in re.findall(r"([^[]*)(?:\[(.*?)\|(.*?)\])?", marked):
        text += plain
        if name:
            links.append([len(text), len(text) + len(name), title])
        text += name
    return {"text": text, "links": links}


def write_extract(folder, scale=1, filler=300):
    """`scale` multiplies every count, and `filler` is the number of other entities."""
    titles = list(PAGES)
    entities = [
        {"title": title, "description": about or None, "inlinks": inlinks * scale, "categories": categories}
        | {"coordinates": place, "languages": 20}
        for title, (about, inlinks, place, categories, _) in PAGES.items()
    ]
    entities += [
        {"title": f"Filler {n}", "description": f"topic{n % 97} item", "inlinks": 1 + 1000 * scale // (n + 1)}
        for n in range(filler)
    ]
    paragraphs = [paragraph(sentence) for sentence in SENTENCES]
    files = {
        "entities.jsonl": entities,
        "leads.jsonl": [{"title": title, "text": page[-1]} for title, page in PAGES.items() if page[-1]],
        "links.jsonl": [{"from": titles.index(one), "to": [titles.index(other)]} for one, other in LINKS],
        "tables.jsonl": [[0, 5]],
        "articles.jsonl": [{"title": "Filler 0", "paragraphs": paragraphs * 60}] * 4,
        "current-events.jsonl": paragraphs * 10,
    }
    lines = {name: map(json.dumps, rows) for name, rows in files.items()}
    lines["anchors.tsv"] = (f"{name}\t{title}\t{count * scale}" for name, title, count in ANCHORS)
    folder.mkdir()
    for name, rows in lines.items():
        (folder / f"{name}.xz").write_bytes(lzma.compress("\n".join(rows).encode(), preset=0))
    return folder


def answers(linker, text, *names):
    """Each mention's text, and its entity's title or its nil_key. With `names`, those spans are given."""
    spans, at = [], 0
    for name in names:
        start = text.index(name, at)
        spans.append({"start": start, "end": (at := start + len(name))})
    linked = linker.link({"text": text, "mentions": spans or None})
    return [(m.text, m.entity.title if m.entity else m.nil_key) for m in linked.mentions]


def evidence(linker, text, name):
    """For the first mention of a name: each candidate's features, by its title."""
    explanation = next(one for one in linker.explain(text) if one.mention.text == name)
    return {c.entity.title: {e.feature: e.value for e in c.evidence} for c in explanation.candidates}
