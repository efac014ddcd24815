"""Every connection here is to a loopback server of the test's own."""

import socket

import pytest

from stream_edl.ingest.network import guard
from stream_edl.ingest.options import SourceOptions
from stream_edl.ingest.sources import read_sources
from tests.ingest.samples import item, opml, rss

ARTICLE = (200, {"Content-Type": "text/html"}, "<p>Oslo voted on Monday.</p>")


def fetch(site, link, **options):
    site.pages |= {"/feed": rss(item(1, "Summary", link)), "/article": ARTICLE}
    (document,) = read_sources([site.url("/feed")], SourceOptions(fetch_articles=True, **options))
    return document


@pytest.fixture
def names(monkeypatch):
    """Made-up host names, each with the loopback addresses that it resolves to in turn."""
    names, resolve = {}, socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *a, **k: resolve(names[host].pop(0), *a, **k))
    return names


@pytest.fixture
def site_is_public(monkeypatch):
    """The test's server stands in for a public one, and the rest of loopback stays private."""
    monkeypatch.setattr(guard, "is_public", lambda host: host == "127.0.0.1")


def test_which_addresses_are_public():
    private = (
        "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1 :: ::1 fe80::1 "
        "fc00::1 fec0::1 ff02::1 ::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:7f00:1::"
    )
    assert not [host for host in private.split() if guard.is_public(host)]
    assert all(map(guard.is_public, ["93.184.215.14", "2606:2800::1", "64:ff9b::93.184.215.14"]))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"])
def test_a_link_to_loopback_is_not_followed(site, host):
    document = fetch(site, site.url("/article", host))
    assert (document.text, site.asked("/article")) == ("Summary", [])
    assert document.meta["article_error"]


def test_it_is_followed_when_allowed(site):
    assert "--allow-private" in fetch(site, site.url("/article")).meta["article_error"]
    assert fetch(site, "/article", allow_private=True).text == "Oslo voted on Monday."


def test_a_local_file_is_never_read(site, tmp_path):
    (tmp_path / "page.html").write_text(ARTICLE[2])
    site.pages["/moved"] = (302, {"Location": (tmp_path / "page.html").as_uri()}, "")
    for link in ((tmp_path / "page.html").as_uri(), site.url("/moved")):
        document = fetch(site, link, allow_private=True)
        assert document.text == "Summary"
        assert "only http and https" in document.meta["article_error"]


def test_a_redirect_is_checked_too(site, site_is_public, names):
    names |= {"news.test": ["127.0.0.1"] * 2, "inside.test": ["127.0.0.2"]}
    site.pages["/public"] = (301, {"Location": "/article"}, "")
    site.pages["/private"] = (301, {"Location": site.url("/article", "inside.test")}, "")
    assert fetch(site, site.url("/public", "news.test")).text == "Oslo voted on Monday."
    assert "127.0.0.2 is not a public" in fetch(site, site.url("/private", "news.test")).meta["article_error"]


def test_a_name_is_resolved_once_for_check_and_connection(site, site_is_public, names):
    names["shifty.test"] = ["127.0.0.1", "127.0.0.2"]
    assert fetch(site, site.url("/article", "shifty.test")).text == "Oslo voted on Monday."
    assert names["shifty.test"] == ["127.0.0.2"]


def test_a_named_feed_cannot_redirect_to_another_private_host(site):
    site.pages["/feed"] = (302, {"Location": site.url("/inside", "localhost")}, "")
    (refused,) = read_sources([site.url("/feed")])
    assert "not a public address" in refused.cause
    assert not site.asked("/inside")


def test_a_list_on_disk_is_the_users_own_and_a_fetched_one_is_not(site, read):
    site.pages |= {"/feed": rss(item(1, "Oslo")), "/list": opml(site.url("/feed"))}
    (refused,) = read_sources([site.url("/list")])
    assert "not a public address" in refused.cause
    assert [document.text for document in read("a.opml", site.pages["/list"])] == ["Oslo"]
