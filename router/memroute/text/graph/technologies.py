"""Names that are known to be technologies, even in lower case or at the start of a sentence."""

from __future__ import annotations

from memroute.text.wordlists import word_set

# Spellings of one name are joined by `=`, and `_` stands for a space.
_NAMES = """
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
ALSO_WORDS = word_set(
    """go rust swift react express node spark black poetry cargo yarn helm vault lambda rest
    temporal windows slack remix rails bootstrap prettier envoy stripe dart angular rollup"""
)


def _bare(name: str) -> str:
    return name.lower().replace("_", "").replace(".js", "js").replace(".net", "dotnet")


# The letters of a spelling -> the letters of the name's first spelling, and the spelling itself.
KNOWN = {
    _bare(spelling): (_bare(names.partition("=")[0]), spelling.replace("_", " "))
    for names in _NAMES.split()
    for spelling in reversed(names.split("="))
}
