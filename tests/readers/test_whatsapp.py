import pytest

from unbraid.core.errors import UnbraidWarning


@pytest.mark.parametrize(
    "stamp",
    [
        "23/05/2024, 14:05 - ",
        "23.05.24, 14:05 - ",
        "23-05-2024 14:05 - ",
        "5/23/24, 2:05\u202fPM - ",
        "23/5/24 2:05 p.\u00a0m. - ",
        "23/05/2024 à 14:05 - ",
        "2024-05-23, 2:05 p.m. - ",
        "2024-05-23 14 h 05 - ",
        "23.5.2024 klo 14.05 - ",
        "23/05/24 14.05 - ",
        "23.05.24, 2:05 nachm. - ",
        "23.05.2024 ÖS 2:05 - ",
        "23.05.24 г., 14:05 ч. - ",
        "2024. 5. 23. 오후 2:05 - ",
        "2024/05/23 午後2:05 - ",
        "23/5/2567 14:05 - ",
        "۲۰۲۴/۵/۲۳،\u200f ۱۴:۰۵ - ",
        "२३/५/२४, २:०५ pm - ",
        "14:05, 23/05/2024 - ",
        "May 23, 2024, 2:05 PM - ",
        "23 de may. de 2024 14:05 - ",
        "23. Mai 2024, 14:05 - ",
        "23-May-24, 2:05 pm - ",
        "24/05/23 午後2:05 - ",
        "2024년 5월 23일 오후 2:05 - ",
        "۱۴۰۳/۳/۳، ۱۴:۰۵ - ",
        "23/5/24, 2:05 दोपहर - ",
        "5/23/24, 2:05:00 PM: ",
        "[14:05, 23/05/2024] ",
        "[23.05.24, 14:05:00] ",
        "[23.05.24,\xa014:05:00]\xa0",
        "[5/23/24, 2:05:00\u202fPM] ",
        "[23/5/24, 2:05:00 μ.μ.] ",
    ],
)
def test_a_stamp_of_each_locale(parse, stamp):
    (message,) = parse("chat.txt", f"{stamp}Ana Lu: see: this\n")

    assert message[:2] == ("Ana Lu", "see: this")
    assert message.time == "2024-05-23T14:05:00"


def chat(*dates):
    return "".join(f"{date}, 09:00 - Ana: hi\n" for date in dates)


def days(messages):
    return [message.time[:10] for message in messages]


def test_a_date_far_down_the_file_settles_the_order(parse):
    messages = parse("chat.txt", chat("03/04/24") * 5000 + chat("03/14/24"))

    assert days(messages)[::5000] == ["2024-03-04", "2024-03-14"]


def test_the_run_of_the_dates_settles_the_order(parse):
    messages = parse("chat.txt", chat("04/03/24", "04/05/24", "05/01/24"))

    assert days(messages) == ["2024-04-03", "2024-04-05", "2024-05-01"]


def test_short_years_may_come_first(parse):
    with pytest.warns(UnbraidWarning, match="--date-order dmy"):
        messages = parse("chat.txt", chat("24/03/20", "24/03/21", "24/03/22"))

    assert days(messages) == ["2024-03-20", "2024-03-21", "2024-03-22"]


def test_the_option_settles_the_order_without_a_warning(parse):
    assert days(parse("chat.txt", chat("03/04/24"), date_order="mdy")) == ["2024-03-04"]


def test_an_order_that_the_dates_contradict_is_reported(parse):
    with pytest.warns(UnbraidWarning, match=r"chat.txt:2: .*Check --date-order"):
        parse("chat.txt", chat("03/04/24", "23/04/24"), date_order="mdy")


def test_lines_that_only_start_like_a_stamp_continue_the_message(parse):
    text = "Plan:\n24/05/2024 - pack\n25/05/2024, 09:00 leave\n[23/05/2024, 08:00:00] Raj: ok"

    (message,) = parse("chat.txt", f"23/05/2024, 14:05 - Ana: {text}\n")

    assert message.text == text


def test_media_and_empty_messages_are_kept(parse):
    messages = parse(
        "_chat.txt",
        "\u200e[23/05/2024, 14:05:00] ~\u202fAna: \u200eimage omitted\r\n"
        "\u200e[23/05/2024, 14:05:01] Raj: \u200e<attached: 0001-PHOTO.jpg>\r\n"
        "[23/05/2024, 14:05:02] Raj: \u200eBild weggelassen\r\n"
        "[23/05/2024, 14:05:03] Raj:\r\n"
        "[23/05/2024, 14:05:04] Raj: @\u2068~\u202fAna\u2069 nice\r\n"
        "[23/05/2024, 14:05:05] Raj: \u200eRaj left\r\n"
        "[23/05/2024, 14:05:06] Ana: \u200eמה the plan for tomorrow?\r\n",
    )

    assert [m.kind for m in messages] == ["message"] * 5 + ["system", "message"]
    assert messages[0][:2] == ("Ana", "image omitted")
    assert (messages[3].text, messages[4].mentions) == ("", ("Ana",))


def test_a_quoted_nickname_is_a_speaker_and_a_quoted_subject_is_not(parse):
    messages = parse(
        "WhatsApp Chat with Club.txt",
        '23/05/2024, 14:05 - Ana "Ace" Lu: hi\n'
        "23/05/2024, 14:06 - Raj hat den Betreff zu „Club: neu“ geändert\n",
    )

    assert [(m.channel, m.speaker, m.kind) for m in messages] == [
        ("Club", 'Ana "Ace" Lu', "message"),
        ("Club", "", "system"),
    ]


def test_a_mention_by_number_names_the_speaker(parse):
    lines = "23/05/24, 14:05 - +44 7700 900123: in\n23/05/24, 14:06 - Raj: @447700900123 good\n"

    assert parse("chat.txt", lines)[1].mentions == ("+44 7700 900123",)


def test_a_message_with_an_impossible_date_is_reported(parse):
    with pytest.warns(UnbraidWarning, match=r"chat.txt:2: .*part of the message before"):
        parse("chat.txt", chat("23/04/24", "31/31/24"))


def test_the_other_person_of_a_chat_for_two_is_not_taken_for_the_group(parse):
    texts = ["\u200eMessages are end-to-end encrypted.", "hi", "\u200eשלום", "\u200eI added it"]

    messages = parse("_chat.txt", "".join(f"[23/05/2024, 14:05:00] Bo: {t}\n" for t in texts))

    assert [m.kind for m in messages] == ["system", "message", "message", "message"]


@pytest.mark.parametrize("text", [".", ")", "5 pm"])
def test_a_name_needs_no_space_after_its_colon(parse, text):
    lines = f"23/05/2024, 14:05 - Ana:{text}\n23/05/2024, 14:06 - Ana set the call for 10:30\n"

    assert [m[:2] for m in parse("chat.txt", lines)] == [
        ("Ana", text),
        ("", "Ana set the call for 10:30"),
    ]
