"""The page's preview, the file, the stream and the server have one view of the requests."""

import json
import random

import pytest
from invented_chat import help_chat
from live_scorers import HashingWithHeads
from serving import all_records, client_of, load_into, ok, opened_store

import unbraid
from unbraid.requests.figures import Figures
from unbraid.requests.order import surest_first

pytestmark = pytest.mark.filterwarnings("ignore:.*the parent decides the topic")

# An edit goes through the panel's own code. Only the choosing of messages on screen is skipped.
EDIT = """([name, at, other]) => {
  const [edit, message] = [EDITS[name], chat.messages[at]];
  if (edit.hidden || !edit.applies(message)) return null;
  const second = edit.ask?.(message) ? chat.messages[other] : undefined;
  if (second && edit.refuse(message, second)) return null;
  editor.finish(edit, message, second);
  return name;
}"""
PREVIEW = """() => ({
  links: chat.messages.map((m) => [m.id, m.parent?.id ?? null, m.topicStart.id, m.confidence]),
  requests: chat.messages.filter((m) => m.request).map(({ id, request }) =>
    [id, request.open, request.solved, request.answers.map((answer) => answer.id)]),
})"""


def scriptable(result, by, folder):
    """Return the page with its script as a classic one, whose names a test can reach."""
    result.write(folder / "page.html", by=by)
    return (folder / "page.html").read_text("utf-8").replace('<script type="module">', "<script>")


def edit_at_random(page, rng, count, length):
    """Make edits of every kind, most of them near each other so that they interact."""
    names, made = page.evaluate("Object.keys(EDITS)"), set()
    for _ in range(count):
        at = rng.randrange(length if rng.random() < 0.5 else 30)
        other = max(0, at - rng.choice([1, 2, 3, 5, 20]))
        made.add(page.evaluate(EDIT, [rng.choice(names), at, other]))
        if rng.random() < 0.05:
            page.keyboard.press("u")
    return made - {None}


def assert_previewed(page, result, by):
    assert page.evaluate(PREVIEW) == {
        "links": [[r.id, r.parent, r[by], r.confidence] for r in result],
        "requests": [[q.id, q.is_open, q.solved, list(q.answers)] for q in result.questions()],
    }
    waiting = len(result.questions(unanswered=True))
    assert page.get_by_label(f"{waiting} open request").count() == 1


def assert_served(db, scorer, export, corrections, result):
    with opened_store(db, scorer) as store, client_of(store) as client:
        load_into(store, export, corrections=corrections)
        assert all_records(client, "help") == list(map(dict, result))
        for query, expected in (
            ({}, result.questions()),
            (
                {"unanswered": True, "order": "surest"},
                surest_first(result.questions(unanswered=True)),
            ),
        ):
            served = ok(client.get("/v1/questions", params=query | {"limit": 1000}))["questions"]
            assert [q["id"] for q in served] == [q.id for q in expected]
            assert all(
                dict(q).items() <= own.items() for q, own in zip(expected, served, strict=True)
            )
        result.report(path := db.with_name("report.html"), since="30d")
        assert client.get("/report").text == path.read_text()


def outside_answers(result):
    return [
        reply
        for question in result.questions()
        for reply in question.replies
        if reply.may_answer and reply.id in question.answers and reply.topic != question.topic
    ]


@pytest.mark.parametrize(
    ("seed", "by", "is_made_up"),
    [(0, "topic", False), (2, "topic", True), (3, "thread", False), (4, "topic", True)],
)
def test_after_any_edits_all_four_agree(show, tmp_path, seed, by, is_made_up):
    scorer = HashingWithHeads() if is_made_up else "default"
    model = unbraid.Model(scorer, "test") if is_made_up else unbraid.load()
    messages, rng = help_chat(160, seed=seed), random.Random(seed)
    for at in rng.sample(range(1, 160), 12):
        mark = rng.choice(["reply_to", "reply_to", "export_thread"])
        messages[at] = messages[at]._replace(**{mark: f"m{max(0, at - rng.randint(1, 9))}"})
    roots = {each.export_thread for each in messages}
    # A stream knows beforehand that a message opens a marked thread only if it says so itself.
    messages = [m._replace(export_thread=m.id) if m.id in roots else m for m in messages]
    export, corrections = tmp_path / "help.jsonl", tmp_path / "corrections.jsonl"
    export.write_text("".join(json.dumps(each._asdict()) + "\n" for each in messages))
    uncorrected = model.disentangle(export)
    assert outside_answers(uncorrected) or not is_made_up
    page, made = show(scriptable(uncorrected, by, tmp_path)), set()
    assert_previewed(page, uncorrected, by)
    page.keyboard.press("c")

    for round_ in range(3):
        made |= edit_at_random(page, rng, 60, len(messages))
        with page.expect_download() as download:
            page.keyboard.press("Control+s")
        download.value.save_as(corrections)

        result = model.disentangle(export, corrections=corrections)
        assert_previewed(page, result, by)
        assert_served(tmp_path / f"{round_}.db", scorer, export, corrections, result)
        stream = model.stream(questions=True, corrections=corrections)
        assert stream.extend(messages) + stream.flush() == list(result)
        assert stream.questions() == result.questions()
        health = result.report()["health"]
        assert health["answer_rate"] == Figures.of(stream.questions()).answer_rate

    assert made == set(page.evaluate("Object.keys(EDITS).filter((name) => !EDITS[name].hidden)"))
    page.evaluate("localStorage.clear()")
    assert_previewed(show(scriptable(result, by, tmp_path)), result, by)
