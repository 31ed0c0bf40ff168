"""Jobs whose cost may depend on the size of the atlas."""

from benchmarks.interfaces.an_atlas import AnAtlas
from benchmarks.interfaces.rows import Request, Row, Table
from umlatlas import Atlas
from umlatlas.datasets.options import FORMATS


def _export(layout: str) -> Row:
    return Row(
        f"export all: {layout}",
        f"export {{out}} --format {layout}",
        lambda a, i: a.export(i.out, format=layout),
        Request("POST /api/export", form={"format": layout}) if layout == "imagefolder" else None,
        Request("POST /export", form={"format": layout}) if layout == "manifest" else None,
    )


def _start_and_stop(atlas: Atlas, inputs: AnAtlas) -> None:
    with Atlas(inputs.data) as fresh:
        with fresh.keep_indexed():
            fresh.search()
        fresh.close()


_ONE = "/diagrams/{id}"
_FINDING = (
    Row("help", "--help", api="GET /openapi.json", page="GET /docs"),
    Row("open, first search, close (`serve`)", "serve", _start_and_stop),
    Row(
        "search by words",
        "search {words}",
        lambda a, i: a.search(i.words),
        "GET /api/search?q={quoted}",
        "GET /?q={quoted}",
    ),
    Row(
        "search by an id",
        "search --like {id}",
        lambda a, i: a.search(like=i.id),
        "GET /api/search?like={id}",
        "GET /?like={id}",
    ),
    Row(
        "search by a picture (page: the upload)",
        "search --like {picture}",
        lambda a, i: a.search(like=i.picture),
        Request("POST /api/search", files={"image": "{picture}"}),
        Request("POST /uploads", files={"image": "{picture}"}),
    ),
    Row(
        "show (HTTP: with similar ones)",
        "show {id}",
        lambda a, i: (a.show(i.id), a.revisions(i.id)),
        f"GET /api{_ONE}",
        f"GET {_ONE}",
    ),
    Row("original file", python=lambda a, i: a.original(i.id), api=f"GET {_ONE}/original"),
    Row(
        "thumbnail, first time",
        None,
        lambda a, i: a.picture(i.id, 480),
        f"GET {_ONE}/thumbnail.webp",
        None,
        AnAtlas.forget_drawn,
    ),
    Row("thumbnail, again", python=lambda a, i: a.picture(i.id, 480), api=f"GET {_ONE}/thumbnail.webp"),
    Row(
        "picture, first time",
        None,
        lambda a, i: a.picture(i.id, 2400),
        f"GET {_ONE}/picture.webp",
        None,
        AnAtlas.forget_drawn,
    ),
    Row(
        "stats; overview",
        "stats",
        lambda a, i: (a.stats(), a.source_counts(), a.runs(5)),
        "GET /api/overview",
        "GET /overview",
    ),
    Row("failed files", "stats --failed", lambda a, i: a.failures()),
    Row("sources", "sources", lambda a, i: a.sources()),
    Row("health", python=lambda a, i: a.health(), api="GET /health"),
    Row("style sheet; form to sign in", api="GET /static/base.css", page="GET /sign-in"),
    Row("sign in", page=Request("POST /sign-in", form={"token": "{token}"})),
    Row("sign out", page="POST /sign-out"),
)
_MODELS = (
    Row(
        "read a model",
        "extract {id}",
        lambda a, i: a.models.read(i.id),
        f"POST /api{_ONE}/model",
        f"POST {_ONE}/model",
        AnAtlas.forget_model,
    ),
    Row(
        "stored model",
        "extract {id}",
        lambda a, i: a.models.get(i.id),
        f"GET /api{_ONE}/model",
        f"GET {_ONE}/correction",
    ),
    Row(
        "stored model as XMI",
        "extract {id} --to xmi",
        lambda a, i: a.models.get(i.id).to("xmi"),
        f"GET {_ONE}/model/xmi",
    ),
    Row(
        "overlay",
        "extract {id} --overlay {out}",
        lambda a, i: a.models.overlay(i.id),
        f"GET {_ONE}/overlay.png",
        before=AnAtlas.forget_drawn,
    ),
    Row(
        "correct a model",
        "correct {id} {model_file}",
        lambda a, i: a.models.correct(i.id, i.model_file),
        Request(f"PUT /api{_ONE}/correction", {"model": "{model_json}"}),
        Request(f"POST {_ONE}/correction/file", files={"file": "{model_file}"}),
    ),
    Row("correct a model in the form", page=Request(f"POST {_ONE}/correction", form="{model_form}")),
    Row(
        "correct a description",
        "correct {id} --description {words}",
        lambda a, i: a.models.describe(i.id, i.words),
        Request(f"PUT /api{_ONE}/correction", {"description": "{words}"}),
        Request(f"POST {_ONE}/correction/description", form={"text": "{words}"}),
        AnAtlas.uncorrected,
    ),
    Row(
        "withdraw a correction",
        "correct {id} --withdraw",
        lambda a, i: a.models.withdraw(i.id),
        f"DELETE /api{_ONE}/correction",
        f"POST {_ONE}/correction/withdraw",
        AnAtlas.corrected,
    ),
)
_REVIEW = (
    Row(
        "review: next",
        "review next",
        lambda a, i: (a.review.queue(), a.review.types()),
        "GET /api/review/queue",
        "GET /review",
    ),
    Row(
        "review: next in a sample",
        "review next --sample rated",
        lambda a, i: a.review.queue(sample="rated"),
        "GET /api/review/queue?sample=rated",
    ),
    Row("review: samples", "review samples", lambda a, i: a.review.samples(), "GET /api/review/samples"),
    Row(
        "review: report",
        "review report rated",
        lambda a, i: a.review.report("rated"),
        "GET /api/review/report?sample=rated",
        "GET /review/report?sample=rated",
    ),
    Row(
        "review: export",
        "review export {out}",
        lambda a, i: a.review.export_labels(i.out),
        "GET /api/review/labels.csv",
    ),
    Row(
        "review: draw a sample of 200",
        "review sample {name}",
        lambda a, i: a.review.sample(i.name),
        Request("POST /api/review/samples", {"name": "{name}"}),
        Request("POST /review/samples", form={"name": "{name}", "size": 200}),
    ),
    Row(
        "review: delete a sample",
        "review sample {name} --delete",
        lambda a, i: a.review.delete_sample(i.name),
        before=lambda i: i.atlas.review.sample(i.name),
    ),
    Row(
        "label one",
        "label {other} class",
        lambda a, i: a.label(i.other, "class"),
        Request("PUT /api/diagrams/{other}/type", {"type": "class"}),
        Request("POST /diagrams/{other}/type", form={"type": "class"}),
    ),
    Row(
        "label a batch",
        python=lambda a, i: a.review.label(i.batch),
        api=Request("POST /api/review/labels", {"types": "{batch}"}),
        before=AnAtlas.take_back_labels,
    ),
    Row(
        "review: import a sheet",
        "review import {out}",
        lambda a, i: a.review.import_labels(i.out),
        Request("POST /api/review/labels.csv", files={"sheet": "{out}"}),
        Request("POST /review/report", files={"sheet": "{out}"}),
        AnAtlas.write_sheet,
    ),
    Row(
        "review: undo a batch",
        "review undo",
        lambda a, i: a.review.undo(),
        "DELETE /api/review/labels/{latest}",
        before=AnAtlas.label_batch,
    ),
)
_COLLECTIONS = (
    Row(
        "collection: list",
        "collection list",
        lambda a, i: a.collections.all(),
        "GET /api/collections",
        "GET /collections",
    ),
    Row(
        "collection: show 20",
        "collection show classes --limit 20",
        lambda a, i: (
            a.collections.get("classes"),
            a.collections.size("classes"),
            [*a.collections.diagrams("classes", 20)],
        ),
        "GET /api/collections/classes",
        "GET /collections/classes",
    ),
    Row(
        "collection: add",
        "collection add classes {id}",
        lambda a, i: a.collections.add("classes", i.id),
        Request("PUT /api/collections/classes/{id}", {"included": True}),
        Request("POST /collections/-/members", form={"name": "classes", "id": "{id}", "action": "add"}),
    ),
    Row(
        "collection: exclude",
        "collection exclude classes {other}",
        lambda a, i: (a.collections.exclude("classes", i.other), [*a.collections.excluded("classes", 1)]),
    ),
    Row(
        "collection: save",
        "collection save {name} --type class",
        lambda a, i: a.collections.save(i.name, type="class"),
        "PUT /api/collections/{name}?type=class",
        Request("POST /collections?type=class", form={"name": "{name}"}),
    ),
    Row(
        "collection: delete",
        "collection delete {name}",
        lambda a, i: a.collections.delete(i.name),
        "DELETE /api/collections/{name}",
        "POST /collections/{name}/delete",
        AnAtlas.save_collection,
    ),
    Row(
        "export 50 (page: the form)",
        "export {out} --limit 50",
        lambda a, i: a.export(i.out, limit=50),
        page="GET /export",
    ),
    Row(
        "export one owner's",
        "export {out} --owner {owner}",
        lambda a, i: a.export(i.out, owner=i.owner),
        "POST /api/export?owner={owner}",
    ),
    *map(_export, FORMATS),
)
_UPKEEP = (
    Row("schedule: list", "schedule list", lambda a, i: a.schedules.all()),
    Row("schedule: none is due", "schedule run --once", lambda a, i: a.schedules.run_due()),
    Row(
        "schedule: add",
        "schedule add {name} --cron '0 3 1 1 *' {picture}",
        lambda a, i: a.schedules.add(i.name, "0 3 1 1 *", i.picture),
    ),
    Row(
        "schedule: remove",
        "schedule remove {name}",
        lambda a, i: a.schedules.remove(i.name),
        before=lambda i: i.atlas.schedules.add(i.name, "0 3 1 1 *", i.picture),
    ),
    Row("crawl a known file", "crawl {picture}", lambda a, i: a.crawl(i.picture)),
    Row("read, with nothing to do", "read", lambda a, i: a.read()),
    Row("check", "check", lambda a, i: a.check()),
    Row("backup", "backup {out}", lambda a, i: a.backup(i.out)),
    Row("reindex", "reindex", lambda a, i: a.reindex()),
    Row(
        "remove one",
        "remove {victim}",
        lambda a, i: a.remove(i.victim),
        "DELETE /api/diagrams/{victim}",
        "POST /diagrams/{victim}/remove",
        AnAtlas.choose_victim,
    ),
    Row(
        "remove a repository, dry run",
        "remove {victims_source} --dry-run",
        lambda a, i: a.remove(i.victims_source, dry_run=True),
        before=AnAtlas.choose_victim,
    ),
    Row("removals: list", "remove --list", lambda a, i: a.removals.all()),
    Row(
        "removals: undo",
        "remove --undo https://{name}.example",
        lambda a, i: a.removals.lift(f"https://{i.name}.example"),
        before=AnAtlas.bar_a_site,
    ),
)
TABLE = Table("On an atlas", AnAtlas, (*_FINDING, *_MODELS, *_REVIEW, *_COLLECTIONS, *_UPKEEP), in_milliseconds=True)
