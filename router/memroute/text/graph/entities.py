"""Which phrases name something, what kind of thing it is, and when two names are one."""

import re

from memroute.model.record import Record
from memroute.text.stemming import singular
from memroute.text.wordlists import word_set
from memroute.text.words import fold, split_identifiers, words

TYPES = ("Technology", "Agent", "Pattern", "AntiPattern", "Component")
TECHNOLOGY, AGENT, PATTERN, ANTI_PATTERN, COMPONENT = TYPES
USER, TEAM = SPEAKERS = ("user", "team")  # who "I" and "we" are

_MAX_WORDS = 3
_NOT_IN_KEY = re.compile(r"(?!(?<=\d)\.\d)[\s_./:'-]")
_VERSION = re.compile(r"v?\d[\d.x]*\+?")
_CODE_NAME = re.compile(r"[@.]?[A-Za-z_][\w@./:+#-]*(?:\(\))?(?: [\w.:-]+){0,2}")
_IDENTIFIER = re.compile(r"[a-z\d][A-Z]|\w[_./]\w\w")
_LAST_WORD = re.compile(r"(?:[A-Z]?[a-z]+|[A-Z]+s?)$")

# Known technologies. Spellings of one name are joined by `=`, and `_` stands for a space.
_TECHNOLOGIES = """
Postgres=PostgreSQL=pgsql MySQL MariaDB SQLite=sqlite3 MongoDB=Mongo Redis Valkey Memcached DynamoDB
Cassandra ClickHouse DuckDB Elasticsearch OpenSearch Meilisearch Neo4j BigQuery Snowflake Supabase
Firebase Firestore TimescaleDB PgBouncer Prisma Drizzle SQLAlchemy Alembic Flyway Kafka RabbitMQ
NATS SQS SNS MQTT Celery Sidekiq BullMQ Airflow Temporal dbt Spark Python JavaScript=JS
TypeScript=TS Go=Golang Rust Java Kotlin Swift Ruby PHP Elixir Scala Dart C++ C# .NET=dotnet Bash
zsh PowerShell Node.js=Node Deno Bun React=React.js React_Native Vue=Vue.js Angular Svelte SvelteKit
Next.js Nuxt Astro Remix Flutter SwiftUI Electron Tauri Redux Zustand Pinia Tailwind=Tailwind_CSS
Sass Bootstrap jQuery htmx Storybook Django Flask FastAPI Rails=Ruby_on_Rails Laravel Spring_Boot
Express=Express.js Fastify NestJS Pydantic Zod httpx Axios NumPy pandas Polars PyTorch TensorFlow
npm pnpm Yarn pip uv Poetry conda Cargo Gradle Maven Bazel CMake Vite webpack esbuild Rollup Babel
Turborepo ESLint Prettier Biome Ruff Black flake8 mypy Pyright pytest unittest Jest Vitest Mocha
Playwright Cypress Selenium JUnit Git GitHub GitLab GitHub_Actions Jenkins CircleCI Docker Podman
Docker_Compose Kubernetes=k8s Helm Terraform Pulumi Ansible Argo_CD nginx Caddy Envoy Traefik
AWS=Amazon_Web_Services GCP=Google_Cloud Azure S3 ECS Lambda Cloudflare Vercel Netlify Heroku Vault
Datadog Sentry Grafana Prometheus OpenTelemetry=OTel Stripe Twilio Auth0 Okta Keycloak
JWT=JSON_Web_Token OAuth OIDC SAML bcrypt Argon2 GraphQL gRPC tRPC REST HTTP HTTPS TLS WebSocket SSE
Protobuf=Protocol_Buffers OpenAPI JSON YAML TOML XML CSV Parquet Markdown SQL CSS HTML Linux macOS
Windows iOS Android Vim Neovim tmux Jira Slack
"""
# In lower case these are ordinary words.
_ALSO_WORDS = word_set(
    """go rust swift react express node spark black poetry cargo yarn helm vault lambda rest
    temporal windows slack remix rails bootstrap prettier envoy stripe dart angular rollup"""
)


def key(name: str) -> str:
    """Reduce a name to what `auth-service`, `Auth services` and `AuthService` have in common."""
    letters = _letters(fold(name)) or name
    if known := _known(letters):
        return known[0]
    *_, last = "", *words(split_identifiers(name))
    return letters.removesuffix(last) + singular(last) if letters.endswith(last) else letters


def _letters(name: str) -> str:
    return _NOT_IN_KEY.sub("", name.lower().replace(".net", "dotnet"))


# The letters of a spelling -> the letters of the name's first spelling, and the spelling itself.
_KNOWN = {
    _letters(spelling): (_letters(names.partition("=")[0]), spelling.replace("_", " "))
    for names in _TECHNOLOGIES.split()
    for spelling in reversed(names.split("="))
}


def _known(letters: str) -> tuple[str, str] | None:
    return _KNOWN.get(letters) or _KNOWN.get(letters.removesuffix("s"))


def _keys(listing: str) -> frozenset[str]:
    return frozenset(map(key, listing.split()))


_AGENTS = _keys("agent subagent bot assistant orchestrator reviewer planner")
_COMPONENTS = _keys(
    """service server api app worker gateway frontend backend client module component controller
    handler pipeline queue database db cache store cli dashboard daemon scheduler proxy router
    engine layer endpoint job plugin middleware adapter parser manager repository ui ci script"""
)
_PATTERNS = _keys(
    """pattern pagination architecture injection sourcing backoff locking caching hashing polling
    cookie flag export import commit selector key lock transaction index migration hook webhook"""
)
_ROLES = _keys(
    """frontend backend database db cache queue orm framework language runtime styling testing test
    linting linter formatting formatter bundler build auth authentication hosting deployment ci ui
    monitoring logging storage search management manager validation routing server editor shell"""
)
# After a name these add nothing: "JWT tokens" are JWT.
_KINDS = _keys("token library framework package crate database db format protocol sdk tool")
# Alone, or as the head of a plain phrase, these name nothing.
_GENERIC = _keys(
    """thing stuff way one approach option solution alternative default example case reason time
    code file data value name project system repo codebase tool method function feature change
    problem issue fix note rule step part work lot version type number rest purpose detail result
    anything everything something nothing someone everyone people other today while here
    decision use usage need line item task sure least instance latter former first last two both"""
)
# What something is used "for" is often a reason and no job.
_REASONS = _keys(
    """speed performance simplicity consistency clarity safety readability compatibility security
    reliability convenience efficiency maintainability flexibility portability free good moment"""
)
_VAGUE = _keys(
    """same different new old existing current correct proper right wrong appropriate better best
    good bad several many few multiple various specific real actual own single separate simpler
    faster easier future further following above previous next consistent"""
)


class Name(Record):
    """An entity's name. A plain phrase is unsure, and counts only beside a name or in a choice."""

    text: str
    type: str
    is_sure: bool = True


def link_name(text: str) -> Name:
    """Read the inside of a wiki link as a name. `Page#Part|shown` names Page."""
    name = " ".join(re.split(r"\||(?<=\S)#(?=\w)", text)[0].split()) or text
    return Name(text=name, type=_entity_type(name) or COMPONENT)


def phrase_name(parts: list[str], opens_sentence: bool) -> Name | None:
    """Read a run of words as a name, if it is one. Links and code come with their marks."""
    if parts[0].startswith("[["):
        return link_name(parts[0][2:-2]) if len(parts) == 1 else None
    parts = _without_version_or_kind(parts)
    if len(parts) > _MAX_WORDS:
        return None
    if any(word[0] == "`" for word in parts):
        code = parts[0].strip("`")
        is_name = len(parts) == 1 and 1 < len(code) <= 40 and _CODE_NAME.fullmatch(code)
        return Name(text=code, type=_entity_type(code) or COMPONENT) if is_name else None
    text = " ".join(parts)
    if spelling := technology(text):
        return Name(text=spelling, type=TECHNOLOGY)
    if any("'" in word or not word[0].isalpha() for word in parts) or len(text) < 2:
        return None
    if key(parts[-1]) in _GENERIC or key(parts[0]) in _VAGUE:
        return None
    if all(_is_proper(word, opens_sentence and not at) for at, word in enumerate(parts)):
        is_code = _IDENTIFIER.search(text) and len(parts) == 1
        return Name(text=text, type=_entity_type(text) or (COMPONENT if is_code else TECHNOLOGY))
    return _common_noun_name(parts, opens_sentence)


def technology(text: str) -> str | None:
    """Give the usual spelling of a known technology, or None for any other text."""
    letters = _letters(text)
    known = _known(letters)
    return known[1] if known and not (text.islower() and _is_ordinary_word(letters)) else None


def is_purpose(name: Name) -> bool:
    """Test whether a tool can be used for this, unlike for a reason such as "speed"."""
    return key(name.text.rpartition("-")[2]) not in _REASONS and not technology(name.text)


def is_role(name: Name) -> bool:
    """Test whether this is a place in a stack, such as "database" or "state management"."""
    return key(name.text.replace("-", " ").split()[-1]) in _ROLES


def _is_ordinary_word(letters: str) -> bool:
    return letters in _ALSO_WORDS or letters.removesuffix("s") in _ALSO_WORDS


def _without_version_or_kind(parts: list[str]) -> list[str]:
    if len(parts) > 1 and _VERSION.fullmatch(parts[-1]):
        parts = parts[:-1]
    if len(parts) == 2 and key(parts[1]) in _KINDS and (parts[0][0] == "`" or technology(parts[0])):
        return parts[:1]
    return parts


def _is_proper(word: str, opens_sentence: bool) -> bool:
    if technology(word) or _IDENTIFIER.search(word):
        return True
    return word[0].isupper() and (not opens_sentence or word[1:2].isupper())


def _common_noun_name(parts: list[str], opens_sentence: bool) -> Name | None:
    # A participle or an adverb at the end means that the run has gone past its noun.
    if parts[-1].endswith(("ed", "ly")) and not parts[-1].endswith(("eed", "bly", "ply")):
        return None
    if opens_sentence and not _is_proper(parts[0], True):
        parts = [parts[0].lower(), *parts[1:]]
    # A plural inside a phrase is mostly a verb: "calls Stripe", "Redis stores sessions".
    if any(word.islower() and re.search("[^suc]s$(?<!is)", word) for word in parts[:-1]):
        return None
    if len(parts) == _MAX_WORDS and parts[1].endswith("ing") and key(parts[1]) not in _ROLES:
        return None  # "changes touching billing"
    text = "-".join(parts)
    kind = _entity_type(text)
    is_compound = "-" in text and kind is not None
    is_package = len(parts) == 1 and "-" in text and any(p in _KNOWN for p in text.split("-"))
    return Name(
        text=text,
        type=kind or (TECHNOLOGY if is_package else PATTERN),
        is_sure=is_compound or is_package,
    )


def _entity_type(name: str) -> str | None:
    if technology(name):
        return TECHNOLOGY
    last = _LAST_WORD.search(name[-30:])
    head = key(last[0]) if last else ""
    for kind, heads in ((AGENT, _AGENTS), (COMPONENT, _COMPONENTS), (PATTERN, _PATTERNS)):
        if head in heads:
            return kind
    return None


def mentioned_keys(text: str) -> set[str]:
    """Collect the key of every run of words that could be a name."""
    parts = [word.rstrip(".-") for word in re.findall(r"\w[\w.+#-]*", text)]
    return {
        key(phrase)
        for size in range(1, _MAX_WORDS + 1)
        for at in range(len(parts) - size + 1)
        if (phrase := " ".join(parts[at : at + size])) not in _ALSO_WORDS
    }
