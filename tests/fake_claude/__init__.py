"""A strict stand-in for the Messages API and Message Batches, served over HTTP on the loopback address.

It refuses what the documented API refuses, so that a request which passes here is likely to pass there. Its scores are
hashes: they test the plumbing, and say nothing about any message.
"""

from tests.fake_claude import replies
from tests.fake_claude.batches import Batch
from tests.fake_claude.fake import FakeClaude
from tests.fake_claude.seen import Seen

__all__ = ["Batch", "FakeClaude", "Seen", "replies"]
