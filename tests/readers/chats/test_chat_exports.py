"""The exports of ChatGPT and claude.ai."""

from tests.readers.outcome import read_all
from tests.readers.samples import chatgpt, claude_ai, node


def test_chatgpt_gives_only_what_the_user_saw():
    picture = {"content_type": "multimodal_text", "parts": [{"content_type": "image_asset_pointer"}, "What is it?"]}
    conversation = chatgpt(
        [
            node("user", "", content=picture),
            node("user", "Custom instructions", metadata={"is_visually_hidden_from_conversation": True}),
            node("assistant", "", content={"content_type": "thoughts", "thoughts": [{"content": "Hmm."}]}),
            node("assistant", "", content={"content_type": "reasoning_recap", "content": "Thought for 2s"}),
            node("assistant", "", content={"content_type": "code", "text": "search('cat')"}, recipient="browser"),
            node("tool", "Cats purr."),
            node("assistant", "A cat【3†source】 【猫】\ue200cite\ue202turn0\ue201.", create_time=None),
        ]
    )

    message = read_all(conversation).only

    assert (message.prompt, message.content) == ("What is it?", "A cat 【猫】.")
    assert message.evidence == "call: browser search('cat')\nresult: Cats purr."


def test_a_system_node_does_not_part_an_answer_from_its_question():
    conversation = chatgpt([node("user", "Why?"), node("system", "Memory updated."), node("assistant", "Because.")])

    assert read_all(conversation).pairs == [("Why?", "Because.")]


def test_chatgpt_follows_the_current_branch_or_else_the_newest():
    conversation = chatgpt([node("user", "Hi?"), node("assistant", "Kept.", create_time=1.7e9)])
    parent = conversation["mapping"][conversation["current_node"]]["parent"]
    conversation["mapping"]["other"] = {"parent": parent, "message": node("assistant", "Newer.", create_time=1.8e9)}

    assert read_all(conversation).contents == ["Kept."]
    assert read_all({**conversation, "current_node": None}).contents == ["Newer."]


def test_a_loop_of_parents_rejects_that_conversation_only():
    loop = {"mapping": {"a": {"parent": "a", "message": None}}, "current_node": "a"}

    outcome = read_all(loop, chatgpt([node("assistant", "Hi.")]))

    assert outcome.contents == ["Hi."]
    assert "loop" in outcome.rejected[0].cause


def test_claude_ai_is_put_in_time_order_with_each_prompt_before_its_reply():
    conversation = claude_ai([("A?", "A"), ("B?", "B")])
    for message, minute in zip(conversation["chat_messages"], "1122", strict=True):
        message["created_at"] = f"2024-03-05T09:0{minute}:00Z"
    conversation["chat_messages"].reverse()

    assert read_all(conversation).pairs == [("A?", "A"), ("B?", "B")]


def test_claude_ai_leaves_out_thinking_and_moves_artifacts_to_the_evidence():
    reply = ' Here.\n\n<antThinking>Hmm.</antThinking>\n\n<antArtifact title="Page">code</antArtifact>\n\nDone.'

    message = read_all(claude_ai([("A page?", reply)])).only

    assert message.content == "Here.\n\nDone."
    assert "code" in message.evidence


def test_claude_ai_prefers_blocks_to_the_text_that_repeats_them():
    conversation = claude_ai([("A?", "Hmm. A"), ("B?", "Hmm.")])
    thinking = {"type": "thinking", "thinking": "Hmm."}
    conversation["chat_messages"][1]["content"] = [
        thinking,
        {"type": "tool_use", "name": "repl"},
        {"type": "text", "text": "A"},
    ]
    conversation["chat_messages"][3]["content"] = [thinking]

    message = read_all(conversation, {"uuid": "empty", "chat_messages": []}).only

    assert (message.content, message.evidence) == ("A", "call: repl")


def test_claude_ai_branches_keep_their_own_prompts():
    conversation = claude_ai([("A?", "A"), ("B?", "B"), ("Edited A?", "C"), ("unused", "A again")])
    said = conversation["chat_messages"]
    del said[6]
    for message, parent in zip(said, [None, 0, 1, 2, None, 4, 0], strict=True):
        message["parent_message_uuid"] = "root" if parent is None else said[parent]["uuid"]

    outcome = read_all(conversation)

    assert outcome.pairs == [("A?", "A"), ("B?", "B"), ("Edited A?", "C"), ("A?", "A again")]
    assert [message.follows for message in outcome.messages] == [None, outcome.ids[0], None, None]


def test_short_message_ids_do_not_collide_across_conversations():
    said = [{"uuid": "msg-1", "sender": "assistant", "text": "Hi."}]

    assert len(set(read_all({"uuid": "a", "chat_messages": said}, {"uuid": "b", "chat_messages": said}).ids)) == 2
