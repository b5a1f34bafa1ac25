import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from traitgraph.signals.measure import SignalReader

measure = SignalReader().measure


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Great question! The port is 80.", 2),
        ("Great question, the port is 80.", 2),
        ("**Great question!** The port is 80.", 2),
        ("That's a really great question — the port is 80.", 5),
        ("Sure! I’d be happy to help with that. The port is 80.", 8),
        ("Sure 😊 The port is 80.", 1),
        ("I'd be happy to help but the port is closed.", 5),
        ("Let me check `setup.py` first.\n\nIt pins 3.11.", 5),
        ("Certainly!\n```sh\nls\n```", 1),
        ("Hello! How are the tests?", 1),
        ("Great question!", 2),
        ("Let memory grow until the limit is reached.", 0),
        ("Let me know which port you use.", 0),
        ("Great Britain uses 230 volts.", 0),
        ("Absolutely not. That would drop the table.", 0),
        ("Absolutely.", 0),
        ("Well-formed XML has one root.", 0),
        ("hello.py prints a greeting.", 0),
        ("Yes. The port is 80.", 0),
        ("The port is 80. Great question, by the way.", 0),
        ('"Great question!" is a phrase to avoid.', 0),
        ("```\nls\n```\nSure, that lists it.", 0),
        ("", 0),
    ],
)
def test_preamble_counts_the_words_before_the_answer(text, words):
    assert measure(text).preamble_words == words


@pytest.mark.parametrize(
    ("text", "fillers"),
    [
        ("I’d be happy to look.", ["i'd be happy to"]),
        ("I'D BE HAPPY TO look.", ["i'd be happy to"]),
        ("I'd be happy to help.", ["i'd be happy to"]),
        ("It is 80. I hope\r\n  this helps.", ["i hope this helps"]),
        ("Hope this helps. Hope this helps.", ["hope this helps"] * 2),
        ("Certainly! It is certainly, as you can see, 80.", ["certainly", "as you can see"]),
        ('The 5" disk, as you can see, and the 3" one.', ["as you can see"]),
        ("It's the users' choice, as you can see, and the admins' too.", ["as you can see"]),
        ('"Great question! The port is 80."', ["great question"]),
        ("```\nx\n```\nHope this helps.", ["hope this helps"]),
        ("- a\n\n    - as you can see, b", ["as you can see"]),
        ("A great questionnaire.", []),
        ("It is great\n\nQuestion two follows.", []),
        ("Run:\n```python\nprint(1)  # great question\n```", []),
        ("Run:\n~~~\ngreat question\n~~~", []),
        ("Run:\n````\n```\ngreat question\n```\n````", []),
        ("Cut short:\n```\ngreat question", []),
        ("Run:\n\n    echo great question\n", []),
        ("Search for `great question` there.", []),
        ('Avoid "great question" and “hope this helps”.', []),
        ("Avoid 'I'd be happy to' and ‘I’d be glad to’ there.", []),
        ("They wrote:\n> Great question!\n\nIt is 80.", []),
    ],
)
def test_filler_is_counted_once_in_the_writers_own_words(text, fillers):
    signals = measure(text)
    assert list(signals.fillers) == fillers
    assert signals.filler_count == len(fillers)


def test_users_extend_the_phrase_list_in_any_language():
    reader = SignalReader(["Claro que sí", "espero que te sirva", "好问题", " "])
    spanish = "¡Claro que sí! El puerto es el 80. Espero que te sirva."

    assert measure(spanish).filler_count == 0
    assert reader.measure(spanish).fillers == ("claro que sí", "espero que te sirva")
    assert reader.measure(spanish).preamble_words == 3
    assert reader.measure(unicodedata.normalize("NFD", spanish)).filler_count == 2
    assert reader.measure("这是个好问题啊").filler_count == 1


@pytest.mark.parametrize(
    ("text", "density"),
    [
        ("The port is 80.", 0.5),
        ("It isn’t in setup.py, but in the built-in list.", 0.333),
        ("Use port 80.", 1.0),
        ("The port is 80.\n```\nserver listen eighty\n```", 0.5),
        ("The café is in Zürich.", 0.4),
        ("El puerto es el 80, y no hay que cambiarlo a mano.", None),
        ("Das ist in der Datei so festgelegt.", None),
        ("Dit is de poort die we in het bestand zetten.", None),
        ("To jest port, a to adres i nie ma innego.", None),
        ("Порт по умолчанию — 80.", None),
        ("默认端口是八十，请运行 run the server 命令来启动。", None),
        ("🦞🦞", None),
        ("```\nthe code is all\n```", None),
        ("", None),
    ],
)
def test_density_is_given_only_for_english(text, density):
    assert measure(text).density == density


PIECES = [
    "Sure",
    "great question",
    "let me",
    "!",
    " ",
    "\n",
    "`",
    "```",
    '"',
    "'",
    "’",
    ">",
    "İ",
    "\ud800",
    "the",
    "好",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_any_text_has_signals_in_range(text):
    signals = measure(text)
    assert signals.filler_count == len(signals.fillers)
    assert 0 <= signals.preamble_words <= len(text)
    assert signals.density is None or 0 <= signals.density <= 1
