import base64
import gzip
import ssl
from itertools import pairwise

import pytest
import trustme

from tests.documents import pdf_with
from tests.support import CHART, CLASSES, SEQUENCE, USE_CASES, counts, id_of, kill, started, wait_for
from umlatlas import Atlas


def redirect(to):
    return 302, {"Location": to}, b""


def test_a_site_is_crawled_below_the_address_given(atlas, serve):
    site = serve(
        {
            "/docs": redirect("/docs/"),
            "/docs/": '<a href="pay">Pay</a> <a href="../blog">Blog</a> <a href="gone">Gone</a> <a href="x.zip">',
            "/docs/pay": """<title>Manual</title><h2>Zahlungsübersicht</h2>
                <figure><img src="/img/1" alt="Chargeback"><figcaption>Refund steps</figcaption></figure>
                <img src="/img/missing.png"> <a href="/docs/#top">Up</a>""",
            "/img/1": SEQUENCE,
            "/blog": '<img src="/img/2">',
        }
    )
    report = atlas.crawl(f"{site.url}/docs")

    assert counts(report) == (2, 1, 0, 0, 1)
    assert [(each.path, each.error) for each in report.failures] == [(f"{site.url}/img/missing.png", "HTTP 404")]
    assert report.notes == [f"{site.url}/docs/gone was skipped: HTTP 404"]
    assert not site.asked_for() & {"/blog", "/docs/x.zip"}
    assert all(hit.headers["User-Agent"].startswith("umlatlas/") for hit in site.hits)
    (sighting,) = atlas.search("chargeback refund zahlungsubersicht").hits[0].sightings
    assert (sighting.url, sighting.page_url) == (f"{site.url}/img/1", f"{site.url}/docs/pay")


def test_a_documentation_site_and_a_wiki(atlas, serve):
    site = serve(
        {
            "/d/": redirect("/d/intro/start"),
            "/d/intro/start": '<meta http-equiv="refresh" content="60; url=/"><img src="/é 1.png"><a href="../design">',
            "/d/design": '<img src="/%C3%A9%201.png"><a href="/d/File:B.png">',
            "/d/File:B.png": (200, {"Content-Type": "text/html"}, b'<img src="/b.png">'),
            "/%C3%A9%201.png": SEQUENCE,
            "/b.png": CLASSES,
        }
    )
    assert counts(atlas.crawl(f"{site.url}/d/")) == (2, 2, 0, 0, 0)
    assert atlas.show(id_of(SEQUENCE)).sightings[0].url == f"{site.url}/%C3%A9%201.png"


def test_the_ways_a_page_shows_an_image(atlas, serve):
    page = f"""<base href="/img/">
        <picture><source srcset="small.png 1x, large.png 2x"><img src="fallback.png"></picture>
        <img src="spinner.gif" data-src="lazy.png"> <object data="object.svg"></object>
        <a href="full.png"><img src="thumb.png"></a> <img src="http://[broken"> <img src="">
        <img src="data:image/png;base64,{base64.b64encode(USE_CASES).decode()}">"""
    site = serve({"/": page})
    report = atlas.crawl(site.url)

    wanted = ("large.png", "fallback.png", "lazy.png", "object.svg", "full.png", "thumb.png")
    assert site.asked_for() == {"/", "/robots.txt", "/sitemap.xml", *(f"/img/{name}" for name in wanted)}
    assert report.by_type == {"use_case": 1}


def test_a_second_crawl_downloads_only_what_changed(atlas, serve):
    page = '<img src="a.png"><img src="b.png"><a href="raw">Raw</a>'
    site = serve(
        {"/": '<a href="next">Next</a>', "/next": page, "/a.png": SEQUENCE, "/b.png": CHART, "/raw": USE_CASES}
    )
    atlas.crawl(site.url)
    site.hits.clear()

    again = atlas.crawl(site.url)
    assert (counts(again), again.downloaded, again.decoded) == ((3, 2, 0, 1, 0), 0, 0)
    assert not any(hit.sent for hit in site.hits)

    site.routes["/a.png"] = CLASSES
    assert atlas.crawl(site.url).decoded == 1
    assert atlas.stats().by_type == {"class": 1, "sequence": 1, "use_case": 1}


def test_a_failed_download_is_tried_again_and_its_row_replaced(atlas, serve):
    site = serve({"/": '<img src="a.png">', "/a.png": (200, {"Content-Length": len(SEQUENCE)}, SEQUENCE[:100])})
    assert [failure.error for failure in atlas.crawl(site.url).failures] == ["the answer was cut short"]

    site.routes["/a.png"] = SEQUENCE
    atlas.crawl(site.url)
    assert counts(atlas.stats()) == (1, 1, 0, 0, 0)


def test_an_oversized_answer_is_refused_once(atlas, serve):
    site = serve({"/a.png": (200, {"Content-Length": 2**31}, b"")})
    assert atlas.crawl(f"{site.url}/a.png").failed_sources.popitem()[1].endswith("over the size limit of 100 MiB")
    assert [hit.path for hit in site.hits] == ["/robots.txt", "/a.png"]


def test_limits_of_depth_are_kept_and_reported(tmp_path, serve):
    site = serve({"/": '<a href="1">', **{f"/{number}": f'<a href="{number + 1}">' for number in range(1, 9)}})
    report = Atlas(tmp_path / "atlas", depth=2).crawl(site.url)

    assert site.asked_for() == {"/robots.txt", "/sitemap.xml", "/", "/1", "/2"}
    assert "--depth 2" in report.notes[0]


def test_robots_rules_delays_and_meta_tags_are_obeyed(atlas, serve):
    site = serve(
        {
            "/robots.txt": "User-agent: umlatlas\nDisallow: /private\nCrawl-delay: 0.4",
            "/": '<img src="private/a.png"><img src="b.png"><a href="shy">',
            "/shy": '<meta name="robots" content="noimageindex"><img src="c.png">',
            "/b.png": SEQUENCE,
        }
    )
    assert [failure.error for failure in atlas.crawl(site.url).failures] == ["forbidden by robots.txt"]
    assert site.asked_for() == {"/robots.txt", "/sitemap.xml", "/", "/b.png", "/shy"}
    assert site.hits[-1].time - site.hits[0].time >= 0.8


def test_a_robots_file_that_fails_forbids(atlas, serve):
    site = serve({"/robots.txt": (503, {}, b""), "/": "Welcome"})
    assert "HTTP 503" in atlas.crawl(site.url).failed_sources[f"{site.url}/"]
    assert site.asked_for() == {"/robots.txt"}


def test_retry_after_is_waited_out(atlas, serve):
    site = serve({"/a.png": [(429, {"Retry-After": 2}, b""), SEQUENCE]})
    assert atlas.crawl(f"{site.url}/a.png").kept == 1
    assert [later.time - earlier.time >= 2 for earlier, later in pairwise(site.hits[1:])] == [True]


def test_a_page_cannot_reach_local_files_or_hosts_that_were_not_named(atlas, serve, tmp_path):
    (secret := tmp_path / "secret.png").write_bytes(CLASSES)
    inner = serve({"/secret.png": CLASSES})
    by_name = inner.url.replace("127.0.0.1", "localhost")
    addresses = (secret.as_uri(), f"{inner.url}/secret.png", f"{by_name}/secret.png", "to-host.png", "to-file.png")
    site = serve(
        {
            "/": "".join(f'<img src="{address}">' for address in addresses),
            "/to-host.png": redirect(f"{inner.url}/secret.png"),
            "/to-file.png": redirect(secret.as_uri()),
        }
    )
    report = atlas.crawl(site.url)

    assert (report.kept, report.downloaded, inner.hits) == (0, 0, [])
    assert sum("private address" in failure.error for failure in report.failures) == 3
    assert atlas.crawl(f"{inner.url}/secret.png").kept == 1
    assert atlas.show(id_of(CLASSES)).kept


@pytest.mark.parametrize("trusted", [False, True])
def test_certificates_are_verified(atlas, serve, tmp_path, monkeypatch, trusted):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    if trusted:
        authority.cert_pem.write_to_path(tmp_path / "authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    report = atlas.crawl(f"{serve({'/a.png': SEQUENCE}, tls).url}/a.png")

    assert list(report.failed_sources.values()) == ([] if trusted else ["its TLS certificate could not be verified"])
    assert report.kept == trusted


def sitemap(site, pages):
    image = f"<i:image><i:loc>{site.url}%s</i:loc><i:caption>Refunds</i:caption></i:image>"
    entries = (f"<url><loc>{site.url}{page}</loc>{''.join(image % i for i in pages[page])}</url>" for page in pages)
    spaces = (
        'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:i="http://www.google.com/schemas/sitemap-image/1.1"'
    )
    return 200, {"Content-Type": "application/xml"}, f"<urlset {spaces}>{''.join(entries)}</urlset>".encode()


def test_sitemaps_lead_to_pages_and_images_that_nothing_links_to(atlas, serve, tmp_path):
    site = serve({"/d/": "Welcome", "/d/orphan": '<img src="/a.png">', "/a.png": SEQUENCE, "/b.png": CLASSES})
    pages = {"/d/": ["/b.png"], "/d/orphan": [], "/d/shy": ["/c.png"], "/blog": ["/d.png"]}
    site.routes |= {
        "/robots.txt": f"Sitemap: {site.url}/index.xml",
        "/index.xml": f"<sitemapindex><sitemap><loc>{site.url}/1.xml.gz</loc></sitemap></sitemapindex>",
        "/1.xml.gz": (200, {}, gzip.compress(sitemap(site, pages)[2])),
        "/d/shy": '<meta name="robots" content="noimageindex">',
    }
    assert counts(atlas.crawl(f"{site.url}/d/")) == (2, 2, 0, 0, 0)
    assert not site.asked_for() & {"/c.png", "/blog", "/d.png"}
    assert [hit.id for hit in atlas.search("refunds").hits] == [id_of(CLASSES)]

    named = Atlas(tmp_path / "other").crawl(f"{site.url}/index.xml")
    assert (named.kept, [failure.path for failure in named.failures]) == (2, [f"{site.url}/d.png"])


def test_linked_documents_are_opened_once(atlas, serve):
    site = serve({"/d/": '<a href="/files/paper.pdf">Paper</a>', "/files/paper.pdf": pdf_with([["Title"], [SEQUENCE]])})
    assert atlas.crawl(f"{site.url}/d/").by_type == {"sequence": 1}
    site.hits.clear()
    assert atlas.crawl(f"{site.url}/d/").by_type == {"sequence": 1}
    assert [hit.status for hit in site.hits if hit.path.endswith(".pdf")] == [304]
    (sighting,) = atlas.search("paper").hits[0].sightings
    assert (sighting.url, sighting.page) == (f"{site.url}/files/paper.pdf#page=2", 2)


def test_only_what_is_known_to_have_gone_is_marked(atlas, serve):
    site = serve({"/": '<img src="a"><img src="b"><img src="c">', "/a": SEQUENCE, "/b": CLASSES, "/c": USE_CASES})
    atlas.crawl(site.url)
    site.routes |= {"/a": (404, {}, b""), "/b": (500, {}, b"")}
    atlas.crawl(site.url)
    assert [atlas.show(id_of(each)).sightings[0].gone for each in (SEQUENCE, CLASSES, USE_CASES)] == [
        True,
        False,
        False,
    ]


def test_a_killed_walk_does_not_ask_again_for_the_pages_that_it_had_read(atlas, serve):
    site = serve({f"/{number}": f'<a href="{number + 1}">' for number in range(6)})
    site.routes |= {"/6": [(429, {"Retry-After": 300}, b""), '<img src="a.png">'], "/a.png": SEQUENCE}
    with started("crawl", f"{site.url}/0") as process:
        wait_for(lambda: "/6" in site.asked_for())
        kill(process)
    site.hits.clear()
    assert atlas.crawl(f"{site.url}/0").kept == 1
    assert site.asked_for() == {"/robots.txt", "/sitemap.xml", "/6", "/a.png"}
