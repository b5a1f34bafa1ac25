"""A strict stand-in for chat completions, served over HTTP on the loopback address.

It takes the same scripted replies as the fake of Claude's API, and gives the same scores: hashes, which test the
plumbing and say nothing about any message.
"""

from tests.fake_openai.fake import FakeOpenAi

__all__ = ["FakeOpenAi"]
