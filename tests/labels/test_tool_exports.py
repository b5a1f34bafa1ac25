"""Label files in the shapes that Label Studio and Argilla export. All texts and labels are model-written."""

import json

import pytest

from tests.scenario import write_csv
from traitgraph import InputError
from traitgraph.labels.files import read_labels
from traitgraph.rubric.loading import parse_rubric

RUBRIC = """\
name: shop
traits:
  polite: {type: pass_fail, description: Is it polite?}
  stars: {polarity: positive, description: Good?, scale: {min: 1, max: 5, step: 1}, anchors: {1: Bad., 5: Good.}}
"""
SHOP = parse_rubric({"shop.yaml": RUBRIC}, "")
EXPECTED = [("m1", "ana", {"polite": 1, "stars": 4}, "Kind.", "Hello."), ("m1", "bo", {"polite": 0}, None, "Hello.")]


def read(tmp_path, records, form="json", **mapping):
    path = tmp_path / "export"
    write_csv(path, records) if form == "csv" else path.write_text(json.dumps(records, indent=1))
    return read_labels(path, SHOP, mapping, None)


def rows(file):
    return [(row.id, row.rater, row.labels, row.note, row.content) for row in file.rows]


def result(name, type, **value):
    return {"from_name": name, "to_name": "response", "type": type, "value": value}


def verdict(*words):
    return result("polite", "choices", choices=words)


def test_label_studio_gives_each_raters_latest_finished_annotation_and_never_the_tasks_own_scores(tmp_path):
    full = [verdict("Pass"), result("stars", "rating", rating=4), result("why", "textarea", text=["Kind."])]
    task = {
        "id": 101,
        "data": {"id": "m1", "response": "Hello.", "stars": 1, "trait_polite": "fail"},
        "annotations": [
            {"completed_by": {"id": 1, "email": "ana"}, "updated_at": "2026-01-02", "result": full},
            {"completed_by": {"id": 1, "email": "ana"}, "updated_at": "2026-01-01", "result": [verdict("fail")]},
            {"completed_by": "bo", "updated_at": "2026-01-03", "was_cancelled": False, "result": [verdict("fail")]},
            {"completed_by": 3, "was_cancelled": True, "result": [verdict("pass")]},
        ],
        "drafts": [{"result": [verdict("pass")]}],
        "predictions": [{"result": [verdict("pass")]}],
    }
    two = {"data": {"id": "m2"}, "annotations": [{"completed_by": 1, "result": [verdict("pass", "fail")]}]}

    file = read(tmp_path, [task, two, {"id": 103, "data": {"id": "m3", "stars": 2}, "annotations": []}])

    assert rows(file) == EXPECTED
    assert (len(file.rejections), "are no labels (1)" in file.notices[0]) == (1, True)
    assert {row.id for row in read(tmp_path, [task], id="data.response").rows} == {"Hello."}


@pytest.mark.parametrize("form", ["json", "csv"])
def test_label_studios_flat_exports_are_read_by_an_id_that_it_did_not_overwrite(tmp_path, form):
    task = {"id": 101, "message_id": "m1", "response": "Hello.", "annotation_id": 5, "lead_time": 2.5}
    stars = json.dumps([{"rating": 4}]) if form == "csv" else [{"number": 4}]
    records = [
        task | {"annotator": "ana", "polite": "pass", "stars": stars, "comment": "Kind."},
        task | {"annotator": "bo", "polite": "fail", "stars": "", "comment": ""},
    ]
    assert rows(read(tmp_path, records, form)) == EXPECTED


def test_label_studios_task_numbers_are_not_trusted_with_no_text_to_check(tmp_path):
    records = [{"id": 1, "annotator": "1.0", "annotation_id": 5, "lead_time": 2.5, "polite": "pass"}]
    with pytest.raises(InputError, match="own task numbers"):
        read(tmp_path, records)
    assert rows(read(tmp_path, records, id="id")) == [("1", "1", {"polite": 1}, None, None)]


RESPONSES = {
    "polite": [("pass", "ana", "submitted"), ("fail", "bo", "submitted"), ("fail", "cy", "discarded")],
    "stars": [(4, "ana", "submitted"), (1, "di", "draft")],
    "notes": [("Kind.", "ana", "submitted")],
}
FLAT = {"id": "m1", "response": "Hello.", "stars": 2, "polite.suggestion": "fail"} | {
    f"{name}.responses{ending}": [each[at] for each in given]
    for name, given in RESPONSES.items()
    for at, ending in enumerate(["", ".users", ".status"])
}
BY_QUESTION = {
    name: [dict(zip(("value", "user_id", "status"), each, strict=True)) for each in given]
    for name, given in RESPONSES.items()
}


@pytest.mark.parametrize(
    ("record", "form"),
    [
        (FLAT, "json"),
        (FLAT, "csv"),
        ({name: str(cell).replace(",", "") for name, cell in FLAT.items()}, "csv"),
        ({"id": "m1", "fields": {"response": "Hello."}, "metadata": {"stars": 2}, "responses": BY_QUESTION}, "json"),
        ({"external_id": "m1", "response": "Hello.", **BY_QUESTION}, "json"),
    ],
)
def test_argilla_gives_only_submitted_responses(tmp_path, record, form):
    file = read(tmp_path, [record], form)
    assert (rows(file), file.rejections) == (EXPECTED, [])


def test_argilla_responses_with_no_status_count_only_in_completed_records(tmp_path):
    answered = {"fields": {}, "responses": {"polite": [{"value": "pass", "user_id": "ana"}]}}
    file = read(
        tmp_path, [answered | {"id": "m1", "status": "pending"}, answered | {"id": "m2", "status": "completed"}]
    )
    assert ([row.id for row in file.rows], "which answers are drafts" in file.notices[0]) == (["m2"], True)


@pytest.mark.parametrize("form", ["json", "csv"])
def test_paths_reach_into_nested_values_and_a_row_without_its_rater_is_rejected(tmp_path, form):
    nested = json.dumps if form == "csv" else dict
    records = [{"item": nested({"key": "m1"}), "review": nested({"by": by, "ok": True})} for by in ("ana", "")]
    file = read(tmp_path, records, form, id="item.key", rater="review.by", polite="review.ok")
    assert (rows(file), len(file.rejections)) == ([("m1", "ana", {"polite": 1}, None, None)], 1)
