import gzip
import threading

import pytest

from stream_edl.ingest.network import client
from stream_edl.ingest.sources import read_sources
from tests.ingest.samples import item, opml, rss


def drip(request):
    request.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
    while not request.server.closing.wait(0.02):
        request.wfile.write(b" ")


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ((500, {}, ""), "HTTP 500"),
        ((302, {"Location": "/a"}, ""), "more than 10 redirects"),
        ((200, {"Content-Length": 99}, "Oslo"), "cut short"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 200_000)), "100,000 bytes"),
        ((200, {"Content-Type": "audio/mpeg"}, "ID3"), "not text"),
    ],
    ids=["status", "loop", "cut", "bomb", "audio"],
)
def test_a_bad_answer_is_refused(site, monkeypatch, page, cause):
    monkeypatch.setattr(client, "MAX_WHOLE", 100_000)
    site.pages["/a"] = page
    (refused,) = read_sources([site.url("/a")])
    assert cause in refused.cause


def test_an_answer_that_never_ends_is_given_up(site, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT", 0.2)
    site.pages["/a"] = drip
    assert "within 0.2 seconds" in next(read_sources([site.url("/a")])).cause


def test_a_page_is_read_in_the_charset_of_its_header(site):
    site.pages["/a"] = (200, {"Content-Type": "text/html; charset=koi8-r"}, "<p>Осло</p>".encode("koi8-r"))
    site.pages["/b"] = (200, {"Content-Type": "text/plain; charset=latin-1"}, "Zoë".encode("latin-1"))
    page, text = read_sources([site.url("/a"), site.url("/b")])
    assert (page.id, page.url, page.text, text.text) == (site.url("/a"), site.url("/a"), "Осло", "Zoë")


def test_secrets_in_a_url_are_sent_and_never_shown(site):
    site.pages["/a?author=b&api_key=hush"] = "<p>Oslo</p>"
    urls = [site.url(path, "me:hush@127.0.0.1") for path in ("/a?author=b&api_key=hush", "/b?token=hush")]
    page, refused = read_sources(urls)
    assert (page.url, refused.place) == (site.url("/a?author=b"), site.url("/b"))
    assert "hush" not in repr([page, refused])
    assert site.requests[0][1]["Authorization"].startswith("Basic ")


def test_a_host_gets_a_few_requests_at_a_time(site, read):
    together, waiting, most = threading.Barrier(client.PER_HOST, timeout=20), [], []

    def feed(request):
        waiting.append(request)
        together.wait()
        site.closing.wait(0.05)
        most.append(len(waiting))
        waiting.remove(request)
        return rss(item(1, request.path))

    paths = [f"/{number}" for number in range(3 * client.PER_HOST)]
    site.pages = dict.fromkeys(paths, feed)
    documents = read("a.opml", opml(*map(site.url, paths)))
    assert [document.text for document in documents] == paths
    assert len({document.id for document in documents}) == len(paths)
    assert max(most) == client.PER_HOST
