"""The corpus's raw material. Every list is ordered from common to rare."""


def _words(text: str) -> list[str]:
    return text.split()


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.strip().splitlines()]


NOUNS = _words("""
    user order request service account job event client worker report file invoice customer
    message product session record page task response batch import export search email upload
    cart team project price image notification handler schedule shipment refund profile address
    tenant comment document review catalog inventory coupon subscription dashboard template audit
    draft ticket contract vendor warehouse receipt ledger quote booking calendar device channel
    thread label folder attachment preview thumbnail snapshot archive digest feed banner survey
    campaign segment forecast payout dispute voucher parcel carrier route driver region currency
    discount bundle variant wishlist rating reminder invite member workspace seat quota plan trial
    renewal statement balance transfer deposit reservation roster shift timesheet payroll expense
    approval signature envelope manifest barcode pallet supplier tariff customs courier depot
    sensor firmware gateway beacon reading alarm playlist episode caption transcript chapter
    lesson quiz badge leaderboard referral affiliate commission escrow auction listing tenancy
    lease inspection permit claim policy premium patient referrer dosage clinic itinerary fare
    voyage cabin waitlist kiosk terminal turnstile locker recipe allergen portion harvest orchard
""")

VERBS = _words("""
    update load create check send read write delete parse validate fetch render build store merge
    retry sync cancel publish filter sort resolve refresh encode sign split queue compress rotate
    normalize archive restore throttle reconcile redact replay stream schedule verify expire
    hydrate dedupe backfill escalate prefetch serialize truncate quarantine anonymize rebalance
""")

ADJECTIVES = _words("""
    new old large empty shared public internal pending failed stale nightly default legacy partial
    duplicate nested remote optional expired anonymous regional signed hidden malformed archived
    concurrent orphaned immutable oversized suspended transient upstream recurring
""")

TOOLS = _words("""
    Postgres Redis React Docker pytest TypeScript Kubernetes Stripe Terraform Kafka nginx GraphQL
    Celery Playwright Django FastAPI S3 Sentry Vite ESLint Prometheus Grafana RabbitMQ pnpm Helm
    Elasticsearch SQLite Prisma Tailwind gRPC Datadog Keycloak ClickHouse Airflow Cloudflare Envoy
    Storybook Alembic Vault Temporal Bazel DuckDB Memcached Twilio Snowflake Ansible
""")

ROLES = _words("service handler store client model view worker router adapter mapper policy job")
SYLLABLES = _words("""
    ka lo mi ra ven tor sil da nu bex qui zan fel om pra tis gal hu wen dor ly mar cos ith ul bri
""")

TOPICS = {
    heading: _words(words)
    for heading, words in {
        "General": "module workflow pipeline script helper process",
        "Database": "migration index transaction schema replica column",
        "API": "endpoint payload webhook header version contract",
        "Testing": "fixture mock test assertion coverage harness",
        "Frontend": "component form modal layout stylesheet widget",
        "Deployment": "release rollout rollback canary container staging",
        "Authentication": "login token password cookie passkey logout",
        "Performance": "latency throughput profiler benchmark allocation",
        "CI": "runner artifact matrix workflow build",
        "Caching": "cache eviction invalidation warmup expiry",
        "Security": "sanitizer encryption certificate scanner sandbox",
        "Error handling": "exception fallback timeout backoff breaker",
        "Queues": "consumer producer broker partition backlog",
        "Observability": "metric trace alert log span",
        "Configuration": "setting flag override variable profile",
        "Infrastructure": "cluster subnet bucket balancer volume",
        "Payments": "charge checkout chargeback billing settlement",
        "Git": "branch commit rebase tag submodule",
        "Dependencies": "package lockfile upgrade library vendoring",
        "Concurrency": "lock mutex deadlock semaphore pool",
        "Authorization": "permission role grant scope owner",
        "Code style": "formatter linter naming docstring annotation",
        "Documentation": "readme changelog runbook guide diagram",
        "Privacy": "consent retention erasure masking pseudonym",
        "Pagination": "cursor offset pager keyset window",
        "Localization": "locale translation plural timezone glossary",
        "Accessibility": "focus contrast landmark tooltip keyboard",
    }.items()
}

# In a template, {subject} is a noun and a word of the entry's topic, such as "invoice migration".
OPENINGS = {
    "lesson": _lines("""
        The {subject} broke when {code} tried to {verb} {adjective} {noun} data
        Using {tool} for the {subject} failed, as it can't {verb} more than {number} {noun} rows
        A flaky {subject} turned out to be a race between {code} and the {noun} {role}
        {tool} silently drops the {adjective} {noun} unless the {subject} calls {code} first
        We lost {number} minutes on the {subject}: {name} had kept one {adjective} {noun}
        Timeouts in the {subject} went away once {code} stopped trying to {verb} each {noun}
    """),
    "convention": _lines("""
        Every {subject} goes through {code} before we {verb} the {noun}
        Name each {subject} after its {noun} {role}, as {code} does
        Keep the {subject} beside the {adjective} {noun} {role} in {name}
        Always {verb} the {noun} inside the {subject}, with {code} rather than raw {tool}
    """),
    "architecture": _lines("""
        We chose {tool} for the {subject} because {name} has to {verb} {adjective} {noun} data
        The {subject} lives in {name}, and only {code} may {verb} the {noun}
        {name} owns the {subject} and uses {tool} to {verb} each {noun}
        The {subject} is split from the {noun} {role} so that {code} can {verb} alone
    """),
    "notes": _lines("""
        The {subject} in {name} sees about {number} {adjective} {noun} changes an hour
        {name} is the old name of the {subject}, still used by {code}
        The {noun} team looks after the {subject} and its {tool} {role}
        Sample {noun} data for the {subject} comes from {code}
    """),
    "constraint": _lines("""
        The {subject} must never {verb} any {adjective} {noun} outside {name}
        {tool} allows the {subject} at most {number} {noun} calls a second, enforced by {code}
        Legal requires the {subject} to {verb} every {noun} within {number} days
    """),
    "preference": _lines("""
        I prefer {tool} over {name} when the {subject} has to {verb} the {noun}
        Ask me before changing the {subject} or the {adjective} {noun} logic in {code}
        Show the {subject} diff first, then explain how {code} will {verb} the {noun}
    """),
    "agents": _lines("""
        The review agent misses the {subject} unless it is shown {code} and the {noun} {role}
        Give a subagent the {subject} of {name} alone, or it will {verb} the wrong {noun}
    """),
    "skills": _lines("""
        The {name} skill should {verb} the {subject} before it touches any {adjective} {noun}
        To {verb} the {subject}, run the {name} skill and then check {code}
    """),
    "active-work": _lines("""
        Move the {subject} from {name} to {tool} and {verb} the {adjective} {noun} rows
        Find out why {code} can't {verb} the {noun} in the {subject}
    """),
    "moat": _lines("""
        No competitor can {verb} the {subject} for each {adjective} {noun} the way {name} does
        Our edge is the {subject}: {number} kinds of {noun} that only {name} can {verb}
    """),
}

ENDINGS = _lines("""
    , since the {noun} {role} expects it
    , even for {adjective} {noun} traffic
    ; see {code} for the {noun} case
     until {tool} can {verb} the {noun} itself
    , which matters most when {number} or more {adjective} {noun} items arrive at once
    ; the {name} {role} is the exception and will {verb} its own {noun}
""")

DETAILS = _lines("""
    Have the {noun} {role} {verb} it first
    Check the {adjective} {noun} in {name} afterwards
    Let {tool} {verb} at most {number} at a time
    Tell the {name} team before you {verb} the {noun}
""")

ORDINARY_PROMPTS = _lines("""
    Can you run the tests again and tell me what is still failing?
    yes, go ahead
    Please rename that helper, update its callers and keep the diff small.
    That looks wrong to me. Why did you change the second function as well?
    Write a short summary of what we did today so that I can paste it into the pull request.
    Add a {noun} page with a form to {verb} the {adjective} {noun}, like the others.
    I get "TypeError: undefined is not a function" when I {verb} the {noun}. Can you look?
""")

POINTED_PROMPTS = _lines("""
    I need to change {code} for the {subject}. Is there anything I should know first?
    Why is {code} slow in the {subject}? Have a look and fix it.
    Add a test for {code} that covers the {subject}
""")
