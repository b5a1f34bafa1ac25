"""Secrets that are made up when the tests run, so that no scanner finds one in the repository."""

import base64
import json
import random
import string


def noise(length, seed=0, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(f"{seed}/{length}").choices(alphabet, k=length))


def _encoded(value):
    return base64.urlsafe_b64encode(json.dumps(value).encode()).decode().rstrip("=")


def anthropic_key(seed=0):
    return f"sk-ant-api03-{noise(93, seed)}AA"


KEYS = {
    "anthropic": anthropic_key(),
    "anthropic, of another length": f"sk-ant-api03-{noise(40)}",
    "openai": f"sk-proj-{noise(74)}T3BlbkFJ{noise(74, 1)}",
    "google": f"AIza{noise(35)}",
    "aws id": f"AKIA{noise(16, alphabet=string.ascii_uppercase + '234567')}",
    "github": f"ghp_{noise(36)}",
    "slack": f"xoxb-{noise(12, alphabet=string.digits)}-{noise(13, alphabet=string.digits)}-{noise(24)}",
    "stripe": f"sk_live_{noise(32)}",
    "hugging face": f"hf_{noise(34, alphabet=string.ascii_letters)}",
    "only the scanner knows": f"dop_v1_{noise(64, alphabet='0123456789abcdef')}",
    "jwt": f"{_encoded({'alg': 'HS256', 'typ': 'JWT'})}.{_encoded({'sub': noise(12)})}.{noise(43)}",
}
KEY = KEYS["anthropic"]
PASSWORD = f"{noise(9)}7!x"
PRIVATE_KEY_LINES = [noise(64, seed) for seed in range(6)] + [noise(10) + "=="]
PRIVATE_KEY = "\n".join(["-----BEGIN RSA PRIVATE " + "KEY-----", *PRIVATE_KEY_LINES, "-----END RSA PRIVATE KEY-----"])


def holds_part_of(secret, text):
    """Return whether any ten characters in a row of the secret's second half, or of its middle, are in the text."""
    private = secret[len(secret) // 3 :] if len(secret) > 20 else secret[-12:]
    return any(private[at : at + 10] in text for at in range(max(1, len(private) - 9)))
