"""Writes the same exchanges, given as (prompt, reply) pairs, in every format."""

import csv
import io
import json
import struct
import zlib

import openpyxl
import zstandard

from tests.readers.outcome import lines, zipped


def chat(pairs, role="role", text="content", user="user", assistant="assistant"):
    return [{role: who, text: said} for pair in pairs for who, said in zip((user, assistant), pair, strict=True)]


def rows(pairs):
    return [{"prompt": prompt, "response": reply} for prompt, reply in pairs]


def delimited(pairs, delimiter=","):
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=delimiter).writerows([("prompt", "response"), *pairs])
    return text.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, grid in sheets.items():
        sheet = book.create_sheet(name)
        for row in grid:
            sheet.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def code_line(kind, uuid, parent, content, message_id=None, **more):
    message = {"role": kind, "content": content}
    if kind == "assistant":
        message |= {"id": message_id or f"msg_{uuid}", "model": more.pop("model", "claude-test")}
    return {"type": kind, "uuid": uuid, "parentUuid": parent, "sessionId": "session-1", "message": message, **more}


def claude_code(pairs):
    return [
        code_line(turn["role"], f"u{number}", f"u{number - 1}" if number else None, turn["content"])
        for number, turn in enumerate(chat(pairs))
    ]


def node(role, text, **more):
    return {"author": {"role": role}, "content": {"content_type": "text", "parts": [text]}, **more}


def chatgpt(messages, name="c1"):
    """A straight line of nodes under an empty root, with neither `children` nor `metadata`."""
    keys = [f"{name}-{number:032}" for number in range(len(messages) + 1)]
    mapping = {keys[0]: {"message": None, "parent": None}}
    for parent, key, message in zip(keys, keys[1:], messages, strict=False):
        mapping[key] = {"message": {"id": key, **message}, "parent": parent}
    return {"title": "A chat", "conversation_id": name, "mapping": mapping, "current_node": keys[-1]}


def claude_ai(pairs):
    said = chat(pairs, "sender", "text", "human")
    return {"uuid": "c1", "chat_messages": [{"uuid": f"{number:036}", **turn} for number, turn in enumerate(said)]}


INSPECT_HEADER = {"version": 2, "eval": {"task": "quiz", "task_id": "t1", "model": "lab/model"}}


def inspect_samples(pairs):
    return [{"id": number, "epoch": 1, "messages": chat([pair])} for number, pair in enumerate(pairs, 1)]


def inspect_members(pairs):
    members = {f"samples/{sample['id']}_epoch_1.json": json.dumps(sample) for sample in inspect_samples(pairs)}
    return {**dict(reversed(members.items())), "header.json": json.dumps(INSPECT_HEADER)}


def zipped_with_zstandard(members):
    """The zipfile module cannot write method 93. Each member is two frames, as large ones are in real logs."""
    body, directory = b"", b""
    for name, text in members.items():
        data = text.encode()
        packed = zstandard.compress(data[:10]) + zstandard.compress(data[10:])
        fields = struct.pack("<5H3I2H", 63, 0, 93, 0, 33, zlib.crc32(data), len(packed), len(data), len(name), 0)
        directory += b"PK\1\2\x3f\0" + fields + struct.pack("<3H2I", 0, 0, 0, 0, len(body)) + name.encode()
        body += b"PK\3\4" + fields + name.encode() + packed
    end = struct.pack("<4H2IH", 0, 0, len(members), len(members), len(directory), len(body), 0)
    return body + directory + b"PK\5\6" + end


def promptfoo(pairs):
    results = [{"prompt": {"raw": p}, "provider": {"id": "lab:model"}, "response": {"output": r}} for p, r in pairs]
    return {"evalId": "e1", "results": {"version": 3, "results": results}}


def _chatgpt(pairs):
    return json.dumps([chatgpt([node(turn["role"], turn["content"]) for turn in chat(pairs)])])


WRITERS = {
    "csv": ("csv", delimited),
    "semicolons": ("csv", lambda pairs: delimited(pairs, ";")),
    "tsv": ("tsv", lambda pairs: delimited(pairs, "\t")),
    "xlsx": ("xlsx", lambda pairs: workbook(Data=[("prompt", "response"), *pairs])),
    "json": ("json", lambda pairs: json.dumps(rows(pairs), indent=1)),
    "wrapped json": ("json", lambda pairs: json.dumps({"message": "ok", "responses": rows(pairs)})),
    "jsonl": ("jsonl", lambda pairs: lines(*rows(pairs), {})),
    "one row a turn": ("jsonl", lambda pairs: lines(*chat(pairs))),
    "claude-code": ("claude-code", lambda pairs: lines(*claude_code(pairs))),
    "chatgpt": ("chatgpt", _chatgpt),
    "chatgpt zip": ("chatgpt", lambda pairs: zipped({"conversations.json": _chatgpt(pairs)})),
    "claude-ai": ("claude-ai", lambda pairs: json.dumps([claude_ai(pairs)])),
    "messages": ("messages", lambda pairs: lines({"messages": chat(pairs)})),
    "sharegpt": (
        "sharegpt",
        lambda pairs: json.dumps([{"conversations": chat(pairs, "from", "value", "human", "gpt")}]),
    ),
    "inspect": ("inspect", lambda pairs: json.dumps({"samples": inspect_samples(pairs), **INSPECT_HEADER})),
    "inspect deflate": ("inspect", lambda pairs: zipped(inspect_members(pairs))),
    "inspect zstandard": ("inspect", lambda pairs: zipped_with_zstandard(inspect_members(pairs))),
    "promptfoo": ("promptfoo", lambda pairs: json.dumps(promptfoo(pairs))),
}
"""For each kind of file, the format that it should be detected as and the function that writes it."""


def written(kind, pairs):
    content = WRITERS[kind][1](pairs)
    return content if isinstance(content, bytes) else content.encode()
