"""Credentials that are known by their own format, whatever stands beside them."""

import re

from memroute.text.credential_rules.rule import Rule
from memroute.text.credential_rules.values import is_blank, is_key

_KEY_LABEL = r"[A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"


def _has_key_material(block: str) -> bool:
    return re.search(r"[A-Za-z0-9+/]{20}", block) is not None


def _vendor(kind: str, hints: str, pattern: str) -> Rule:
    """Make the rule for a vendor's token, whose prefix starts a word, or a line in JSON."""
    start = r"(?:(?<![A-Za-z0-9])|(?<=\\n))"
    return Rule(kind, hints, start + pattern, lambda value: not is_blank(value))


RULES = (
    Rule(
        "private key",
        "-----begin",
        # Up to the END line, or as far as the key goes if it was cut short.
        rf"-----BEGIN {_KEY_LABEL}(?:(?:[^-]|-(?!----))*+-----END {_KEY_LABEL}"
        r"|(?:(?:\s|\\n)++[A-Za-z0-9+/=]{16,}+)+)",
        _has_key_material,
    ),
    _vendor("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", r"gh[pousr]_[A-Za-z0-9]{30,}"),
    _vendor("GitHub token", "github_pat_", r"github_pat_\w{40,}"),
    _vendor("GitLab token", "glpat- gldt- glrt- glptt-", r"gl(?:pat|dt|rt|ptt)-[\w-]{20,}"),
    _vendor("AWS access key", "akia asia", r"A[KS]IA[A-Z0-9]{16}\b"),
    _vendor(
        "AWS secret key",
        "secret",
        r"""(?i:secret[ _-]?access[ _-]?key)["'`*: =]{1,9}([A-Za-z0-9+/]{40})""",
    ),
    _vendor("Google API key", "aiza", r"AIza[\w-]{35,}"),
    _vendor("Google OAuth secret", "gocspx- ya29.", r"(?:GOCSPX-|ya29\.)[\w-]{24,}"),
    _vendor("Slack token", "xox xapp-", r"(?:xox[abeoprs]|xapp)-\d[A-Za-z0-9-]{14,}"),
    _vendor("Slack webhook", "hooks.slack", r"hooks\.slack\.com/services/(\w+/\w+/\w{20,})"),
    _vendor("Discord webhook", "/webhooks/", r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{40,})"),
    _vendor("Stripe key", "k_live_ k_test_", r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}"),
    _vendor("Stripe webhook secret", "whsec_", r"whsec_[A-Za-z0-9+/]{24,}"),
    _vendor("Anthropic API key", "sk-ant-", r"sk-ant-(?:[a-z]+\d\d-[\w-]{20,}|[\w-]{40,})"),
    _vendor("OpenAI API key", "sk-", r"sk-(?:(?:proj|svcacct|admin)-[\w-]{32,}|[A-Za-z0-9]{32,})"),
    Rule("API key", "sk-", r"(?<![\w-])sk-[\w-]{20,}", is_key),
    _vendor("npm token", "npm_", r"npm_[A-Za-z0-9]{36,}"),
    _vendor("PyPI token", "pypi-", r"pypi-Ag[\w-]{40,}"),
    _vendor("Hugging Face token", "hf_", r"hf_[A-Za-z0-9]{30,}"),
    _vendor("SendGrid key", "sg.", r"SG\.[\w-]{16,}\.[\w-]{30,}"),
    _vendor("Mailchimp key", "-us", r"[a-f0-9]{32}-us\d\d?\b"),
    _vendor("Docker token", "dckr_", r"dckr_[po]at_[\w-]{24,}"),
    _vendor("DigitalOcean token", "_v1_", r"do[por]_v1_[a-f0-9]{64}"),
    _vendor("Shopify token", "shp", r"shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}"),
    _vendor("Vault token", "hvs. hvb.", r"hv[sb]\.[\w-]{24,}"),
    _vendor("Telegram bot token", ":aa", r"(?:bot)?\d{8,10}:AA[\w-]{33}"),
    _vendor("age secret key", "age-secret", r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    _vendor("JSON Web Token", "eyj", r"eyJ[\w-]{8,2000}+\.eyJ[\w-]{4,}+\.[\w-]{16,}"),
)
