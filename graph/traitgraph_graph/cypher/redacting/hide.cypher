// A text that was redacted before keeps its number, and so its stand-in.
UNWIND $texts AS text
MERGE (r:TgRedaction {hash: text.hash}) ON CREATE SET r += text
