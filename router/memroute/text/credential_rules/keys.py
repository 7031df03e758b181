"""Generated values of no known format. The word beside one tells a key from an id or a hash."""

import re

from memroute.text.credential_rules.context import is_about_another_thing, words_before
from memroute.text.credential_rules.rule import Rule
from memroute.text.credential_rules.values import is_key, is_literal
from memroute.text.wordlists import word_set

_LABELS = word_set(
    """key keys apikey authtoken token tokens secret secrets credential credentials auth
    authorization authenticate cookie sessionid seed password passphrase login hmac"""
)
# Things that look as random as a secret, and are none.
_HARMLESS = word_set(
    """id ids identifier uuid guid arn name named called label alias prefix format pattern
    hash hashed digest checksum sha md integrity etag fingerprint thumbprint commit revision rev
    version build release tag branch ticket issue bug pr error request trace span cursor nonce salt
    public publishable pub pk recipient address contract cid ipfs file path folder bucket image pod
    verification mint kid serial pin"""
)
_ID_PREFIXES = _HARMLESS | word_set(
    """price prod plan cus sub acct evt pi ch cs req msg resp toolu call run job task user org team
    asst session thread chatcmpl phc dpl prj"""
)
# Kinds of key and token that open nothing.
_OPEN_KINDS = word_set(
    """public publishable pub anon site host cache primary foreign partition sort row idempotency
    dedupe lookup object project issue gpg pgp kms page pagination continuation fake dummy mock
    example sample redis map lock queue flag"""
)
# A noun that is followed by another only qualifies it, as in "the token refresh bug".
_AFTER_A_NOUN = word_set("is was are for of to in on at which that with against we you used")
_PREFIXED = (
    r"(?:[A-Za-z][A-Za-z\d]{1,7}[-_]){1,2}(?:[\da-f]{32,}|[A-Z\d]{27,})(?:[-_][A-Za-z\d]+)?"
    r"|[a-z]{1,4}[g-z][\da-f]{32,40}"
)
_USING = word_set("use uses using with takes needs pass send")
_ADDRESS_OR_DATA = r"0x[\da-fA-F]{40}|Qm\w{44}|[^_-]+=|.*%.*"
_NAMED_AFTER = (
    r"""(?i)["'`]? (?:as|is) (?:the|an?|our|my|your) """
    r"((?:\w+ ){0,2}?(?:key|token|secret))\b(?! id)"
)


def _is_one_value(word: str) -> bool:
    """Tell whether a word is generated, and is no path or file name."""
    if re.fullmatch(r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", word):
        return is_literal(word) and len({*word}) > 6
    is_path = "/" in word and re.search(r"(?:^|/)[a-z][a-z_.-]{2,}/|/[a-z_.-]{4,}$", word[:500])
    return not (is_path or re.search(r"\.[a-z]{1,5}$", word[-6:])) and is_key(word)


def _is_harmless(match: re.Match[str]) -> bool:
    text, value, (start, end) = match.string, match[0], match.span()
    joined_to = re.split(r"\s", text[max(0, start - 200) : start])[-1]
    if "://" in joined_to and ";" not in joined_to:
        return True  # or else places.py finds it
    is_data = "base64," in joined_to or re.match("AAAA[BCE][23]", value)  # or an SSH public key
    prefix = re.match(r"([A-Za-z]{1,12})\d{0,3}[-_]", value)
    is_code = text.startswith(("(", "["), end) or joined_to.endswith("@")  # or a version
    if is_data or is_code or (prefix and prefix[1].lower() in _ID_PREFIXES):
        return True
    before = words_before(text, start)
    is_secret = _is_called_secret(before)
    if is_secret is None and (named := re.match(_NAMED_AFTER, text[end : end + 60])):
        is_secret = _is_called_secret(named[1].lower().split())
    return not (_needs_no_label(value, before) if is_secret is None else is_secret)


def _is_called_secret(words: list[str]) -> bool | None:
    """Tell whether the noun that names a value, in the words before it, calls it a secret."""
    if "cookie" in words[-4:] and words[-1] in ("session", "id", "sid"):
        return True
    for at in reversed(range(len(words))[-10:]):
        before, word, after = words[:at], words[at], words[at + 1 :]
        if len(after) > 1 and after[0] not in _AFTER_A_NOUN:
            continue
        if word in _HARMLESS and _names_the_value(before, after):
            return False
        if word in _LABELS and after[-1:] not in (["in"], ["at"], ["since"], ["by"]):
            is_open = (
                word != "auth" and _OPEN_KINDS.intersection(before[-2:])
            ) or "public" in before[-4:]
            return not (is_open or is_about_another_thing(before))
    return None


def _names_the_value(before: list[str], after: list[str]) -> bool:
    """Rule out the release in "the token for the release is" and "the release is signed with"."""
    is_its_purpose = "for" in before and _LABELS.intersection(before)
    return not after or (after[-1] in ("is", "was", "are") and not is_its_purpose)


def _needs_no_label(value: str, before: list[str]) -> bool:
    """Tell whether a long, mixed value has a vendor's kind of prefix, or is said to be used."""
    if re.fullmatch(_PREFIXED, value):
        return True
    is_mixed = all(len(re.findall(kind, value)) >= 3 for kind in ("[a-z]", "[A-Z]"))
    if len(value) < 30 or not is_mixed or re.fullmatch(_ADDRESS_OR_DATA, value):
        return False
    has_prefix = re.match(r"(?:[a-z][a-z\d]{1,9}|[A-Z][A-Z\d]{1,9})(?:_|[-.].*[^-_.]{16})", value)
    return bool(has_prefix) or not _USING.isdisjoint(before[-2:])


RULES = (
    Rule(
        "secret value",
        "",
        r"""[A-Za-z\d][\w+/~.%-]{14,}[\w+/-](?:=+(?![\w"'$]{2}))?""",
        _is_one_value,
        unless=_is_harmless,
    ),
)
