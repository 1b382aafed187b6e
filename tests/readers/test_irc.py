import pytest

from unbraid import read
from unbraid.core.clock import elapsed
from unbraid.core.errors import InputError, UnbraidWarning


@pytest.mark.parametrize(
    ("line", "speaker", "text", "time", "kind"),
    [
        ("16:02:11< ana> hi", "ana", "hi", "16:02:11", "message"),
        ("[9:02 PM] <%ana> hi", "ana", "hi", "21:02:00", "message"),
        ("[09:02] <ana>", "ana", "", "09:02:00", "message"),
        ("[09:02] <bur[n] er> hi", "bur[n]er", "hi", "09:02:00", "message"),
        ("[09:02] -ana:#help- hi", "ana", "hi", "09:02:00", "message"),
        ("(09:02:03) ana: hi", "ana", "hi", "09:02:03", "message"),
        ("09:02 <@ana:#help> hi", "ana", "hi", "09:02:00", "message"),
        ("09:02\t<ana> hi", "ana", "hi", "09:02:00", "message"),
        ("[09:02] * Joins: ana (a@b)", "", "Joins: ana (a@b)", "09:02:00", "system"),
        ("<ana> hi", "ana", "hi", None, "message"),
        ("rust 2018-05-29 [21:20:37] <ana>\t hi ", "ana", "hi", "2018-05-29T21:20:37", "message"),
        ("[2024-03-01T09:02:03.120Z] <ana> hi", "ana", "hi", "2024-03-01T09:02:03Z", "message"),
        ("2024-03-01T09:02:03+0100 <ana>\thi", "ana", "hi", "2024-03-01T08:02:03Z", "message"),
        ("[09:02] * ana has left the oven on", "ana", "has left the oven on", "09:02:00", "action"),
        ("[09:02]  * ana has quit", "ana", "has quit", "09:02:00", "action"),
        ("[09:02] * ana has quit (Bye)", "", "ana has quit (Bye)", "09:02:00", "system"),
        ("=== ana entered the room.", "", "ana entered the room.", None, "system"),
    ],
)
def test_a_line_of_each_style(parse, line, speaker, text, time, kind):
    message, _ = parse("help.log", f"{line}\n<raj> hello")

    assert (message.speaker, message.text, message.time, message.kind) == (
        speaker,
        text,
        time,
        kind,
    )


def test_hexchat_takes_its_year_from_the_marker_and_passes_new_year(parse):
    messages = parse(
        "#help.log",
        "**** BEGIN LOGGING AT Sun Dec 31 23:50:00 2023\n\n"
        "Dec 31 23:50:00 *\tNow talking on #help\n"
        "Dec 31 23:58:03 <ana>\tanyone\tawake?\n"
        "Dec 31 23:59:00 *\traj (~raj@example.org) has joined\n"
        "Jan 01 00:00:05 *\traj raises a glass\n"
        "Jan 03 10:00:00 -NickServ-\tYou are identified\n",
    )

    assert [(m.id, m.speaker, m.time) for m in messages if m.kind != "system"] == [
        ("3", "ana", "2023-12-31T23:58:03"),
        ("5", "raj", "2024-01-01T00:00:05"),
        ("6", "NickServ", "2024-01-03T10:00:00"),
    ]


@pytest.mark.parametrize(
    ("clocks", "times"),
    [
        (["23:59", "00:01"], ["01T23:59", "02T00:01"]),
        (["12:59", "01:00", "11:59", "12:01"], ["01T12:59", "01T13:00", "01T23:59", "02T00:01"]),
        (["12:59", "01:00", "12:30", "01:00"], ["01T12:59", "01T13:00", "02T00:30", "02T01:00"]),
        (["11:00", "08:00", "15:00"], ["01T11:00", "01T20:00", "02T15:00"]),
        (["02:59", "02:00"], ["01T02:59", "01T02:00"]),
    ],
    ids=["midnight", "noon", "noon and midnight", "a night's gap", "daylight saving"],
)
def test_a_clock_that_runs_back_keeps_the_order_and_gives_no_negative_gap(parse, clocks, times):
    messages = parse("2024-03-01.log", "".join(f"[{clock}] <ana> hi\n" for clock in clocks))
    seconds = elapsed(m.time for m in messages)

    assert [m.time[8:16] for m in messages] == times
    assert seconds == sorted(seconds)


def test_weechat_may_put_brackets_round_a_nick(parse):
    messages = parse("a.log", "2024-03-01 09:00:00\tana\tone\n2024-03-01 09:00:01\t<raj>\ttwo\n")

    assert [m[:2] for m in messages] == [("ana", "one"), ("raj", "two")]


def test_bots_are_known_by_name(parse):
    nicks = {"ubottu": True, "FloodBot2": True, "ci-bot": True, "talbot": False, "robot": False}

    messages = parse("a.log", "".join(f"[09:00] <{nick}> hi\n" for nick in nicks))

    assert {m.speaker: m.bot for m in messages} == nicks


def test_lines_not_understood_are_counted_and_only_the_first_few_shown(save):
    path = save("a.log", "[09:00] <ana> hi\nnoise\n" * 9)

    with pytest.warns(UnbraidWarning) as caught:
        log = read(path)

    assert log.not_understood == 9
    assert "a.log:2: 'noise'" in str(caught[0].message)
    assert "4 more lines" in str(caught[-1].message)


def test_daily_logs_of_one_channel_are_one_log(save, tmp_path):
    save("logs/#help/2024-03-02.log", "[00:01:00] <raj> late answer\n")
    save("logs/#help/2024-03-01.log", "[23:59:00] <ana> late question\n")
    save("logs/#help/2024-03-03.log", "")
    save("logs/#dev_20240301.log", "[09:00:00] <lee> one\n")
    save("logs/#dev_20240302.log", "[09:00:00] <lee> two\n")

    assert [(m.channel, m.id) for m in read(tmp_path / "logs")] == [
        ("#dev", "#dev_20240301:0"),
        ("#dev", "#dev_20240302:0"),
        ("#help", "2024-03-01:0"),
        ("#help", "2024-03-02:0"),
    ]


def test_daily_logs_may_have_their_date_in_their_folders(save, tmp_path):
    save("2024/03/31/#help.txt", "[09:00] <ana> one\n")
    save("2024/04/01/#help.txt", "[09:00] <ana> two\n")

    (channel,) = read(tmp_path).channels

    assert (channel.name, len({m.id for m in channel.messages})) == ("#help", 2)
    assert [m.time[:10] for m in channel.messages] == ["2024-03-31", "2024-04-01"]


def test_the_corpuss_logs_stay_apart(save):
    paths = [save(f"2006-03-{day}.train.raw.txt", "[09:00] <ana> hi\n") for day in (19, 20)]

    assert [(m.channel[8:], m.id) for m in read(paths)] == [("19.train", "0"), ("20.train", "0")]


@pytest.mark.parametrize(
    "content",
    [
        "Dear all,\n\nthe meeting is at 10:00, as usual.\n",
        "<html>\n<body>\n<p> Hello </p>\n<b> you </b>\n</body>\n</html>\n",
        "2024-03-01 09:00:00,120 INFO started\n2024-03-01 09:00:01,300 INFO ready\n",
        "2024-03-01 09:00:00 INFO: started\n2024-03-01 09:00:01 WARNING: slow\n",
        "1\n00:00:01,000 --> 00:00:03,000\nHello\n",
    ],
)
def test_other_text_is_not_taken_for_chat(parse, content):
    with pytest.raises(InputError, match=r"notes\.txt: is (not recognised|a web page)"):
        parse("notes.txt", content)


@pytest.mark.parametrize(
    "layout",
    [
        "#help/2024/03/DD.log",
        "#help/2024-03/DD.log",
        "2024/libera/#help.03-DD.log",
        "#help.log.DDMar2024",
    ],
)
def test_daily_logs_are_joined_and_dated_in_other_layouts(save, tmp_path, layout):
    for day in ("05", "06"):
        save(layout.replace("DD", day), "[09:00] <ana> hi\n")

    (channel,) = read(tmp_path).channels

    assert channel.name.removesuffix(".log") == "#help"
    assert [m.time[:10] for m in channel.messages] == ["2024-03-05", "2024-03-06"]


def test_monthly_logs_of_one_channel_are_one_log(save, tmp_path):
    for month in ("2023/12", "2024/01"):
        save(f"{month}/#help.log", "[09:00] <ana> hi\n")

    assert [m.id for m in read(tmp_path)] == ["2023-12:0", "2024-01:0"]


def test_a_channel_with_one_daily_log_has_its_own_name(save, tmp_path):
    for name in ("#help/2024-03-05.log", "#dev/2024-03-05.log"):
        save(name, "[09:00] <ana> hi\n")

    assert [channel.name for channel in read(tmp_path).channels] == ["#dev", "#help"]


@pytest.mark.parametrize(
    "lines",
    [
        "--- Log opened Di Okt 08 09:00:00 2024\n09:02 < ana> hi",
        "--- Day changed mar. oct. 08 2024\n09:02 < ana> hi",
        "**** BEGIN LOGGING AT Tue Oct  1 09:00:00 2024\nокт 08 09:02:00 <ana>\thi",
        "**** BEGIN LOGGING AT Tue Oct  1 09:00:00 2024\n10月 08 09:02:00 <ana>\thi",
    ],
)
def test_months_are_read_in_other_languages(parse, lines):
    assert parse("chat.log", lines)[-1].time == "2024-10-08T09:02:00"


@pytest.mark.parametrize(
    "lines",
    [
        "Mar 05 09:02:03 *\tbo (~bo@host) hat #help betreten\nMar 05 09:02:04 <ana>\thi",
        "[2024-03-05 09:02:03] → bo joined\n[2024-03-05 09:02:04] <ana> hi",
        "2024-03-05 09:02:03\t▬▬▶\tbo has joined\n2024-03-05 09:02:04\tana\thi",
        "2024-03-05 09:02:03\t****  Beginning of log  ****\n2024-03-05 09:02:04\tana\thi",
    ],
)
def test_events_are_not_taken_for_speech(parse, lines):
    found = [(m.speaker, m.kind) for m in parse("chat.log", lines)]

    assert found == [("", "system"), ("ana", "message")]


@pytest.mark.parametrize(
    "names", [("#a.EFnet.20240305", "#a.OFTC.20240306"), ("2024/03/a-12.log", "2024/03/a-13.log")]
)
def test_logs_that_differ_in_more_than_a_date_stay_apart(save, tmp_path, names):
    for name in names:
        save(name, "[09:00] <ana> hi\n")

    assert len(read(tmp_path).channels) == 2


def test_weechats_terminal_codes_do_not_hide_a_line(parse):
    lines = (
        "2024-03-01 09:00:00\tana\tone\n\x1b[0m2024-03-01 09:00:01\t\x1b[38;5;9mraj\x1b[0m\ttwo\n"
    )

    assert [m[:2] for m in parse("a.log", lines)] == [("ana", "one"), ("raj", "two")]


def test_someone_who_only_pastes_lines_is_no_relay(parse):
    lines = ["<ana> a", "<bo> b", "<cy> <ana> a", "<cy> <bo> b", "<cy> <ana> c"]

    assert [m.speaker for m in parse("a.log", "\n".join(lines))][2:] == ["cy"] * 3


def test_early_textual_logs_have_unmarked_events_too(parse):
    lines = ["————————————— Begin Session —————————————", "Website: example.org", "<ana> hi"]

    messages = parse("a.txt", "".join(f"[00:05:51] {line}\n" for line in lines))

    assert [m.kind for m in messages] == ["system", "system", "message"]
