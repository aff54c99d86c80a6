"""Languages, frameworks and tools that count as topics. Names are lower case, of one or two words."""

# The names are in one string, which loads faster and reads better than hundreds of literals.
_NAMES = """
python javascript typescript java kotlin scala clojure haskell ocaml erlang elixir php perl lua zig c++ c#
f# objective-c fortran cobol solidity bash zsh powershell sql html css sass webassembly graphql markdown
yaml toml json xml protobuf node.js deno next.js nuxt vue svelte sveltekit astro jquery redux nestjs fastify
htmx tailwind webpack vite esbuild eslint npm pnpm jest vitest cypress playwright selenium storybook prisma
zod trpc django fastapi sqlalchemy alembic pydantic pytest mypy pip pypi uv conda numpy pandas scipy polars
matplotlib jupyter pytorch tensorflow keras scikit-learn langchain langgraph gunicorn uvicorn asyncio
laravel symfony .net gradle maven junit log4j tokio serde axum cmake bazel llvm gcc postgresql mysql mariadb
sqlite mongodb redis memcached cassandra dynamodb elasticsearch opensearch clickhouse duckdb neo4j bigquery
supabase firebase kafka rabbitmq hadoop zookeeper grpc websocket oauth jwt saml ldap kerberos openapi
openssl ssh tls docker podman kubernetes terraform ansible pulumi nginx systemd aws gcp azure s3 ec2
cloudflare vercel netlify heroku git github gitlab bitbucket jenkins circleci jira grafana prometheus
datadog opentelemetry linux ubuntu debian macos android ios homebrew vim neovim emacs vscode xcode figma
openai anthropic ollama mcp
"""
_TWO_WORD_NAMES = (
    "github actions", "github pages", "gitlab ci", "docker compose", "react native", "spring boot",
    "sql server", "claude code", "hugging face",
)  # fmt: skip
TECHNOLOGIES = frozenset((*_NAMES.split(), *_TWO_WORD_NAMES))

# These are also ordinary words, so they count only where the text uses them as a name.
_AMBIGUOUS_NAMES = """
go rust swift react ruby dart express flask spring rails angular node bun yarn cargo poetry ruff helm vault
spark celery flutter electron remix drizzle stripe slack sentry prettier babel bootstrap windows
"""
AMBIGUOUS_TECHNOLOGIES = frozenset(_AMBIGUOUS_NAMES.split())

ALIASES = {
    "amazon s3": "s3",
    "apache kafka": "kafka",
    "apis": "api",
    "cpp": "c++",
    "csharp": "c#",
    "docker-compose": "docker compose",
    "dotnet": ".net",
    "gh actions": "github actions",
    "github-actions": "github actions",
    "golang": "go",
    "google cloud": "gcp",
    "huggingface": "hugging face",
    "js": "javascript",
    "k8s": "kubernetes",
    "mongo": "mongodb",
    "mssql": "sql server",
    "nextjs": "next.js",
    "node": "node.js",
    "nodejs": "node.js",
    "oauth2": "oauth",
    "postgres": "postgresql",
    "psql": "postgresql",
    "python3": "python",
    "react-native": "react native",
    "react.js": "react",
    "reactjs": "react",
    "sklearn": "scikit-learn",
    "sqlite3": "sqlite",
    "tailwind css": "tailwind",
    "tailwindcss": "tailwind",
    "ts": "typescript",
    "vs code": "vscode",
    "vue.js": "vue",
    "vuejs": "vue",
    "wasm": "webassembly",
    "websockets": "websocket",
    "yml": "yaml",
}


def other_names(word: str) -> list[str]:
    """Returns the other one-word names of a technology, except those that are also ordinary words, such as "go"."""
    name = ALIASES.get(word, word)
    names = (
        (name, *(alias for alias, canonical in ALIASES.items() if canonical == name)) if name in TECHNOLOGIES else ()
    )
    return [other for other in names if other != word and other.isalnum() and other not in AMBIGUOUS_TECHNOLOGIES]
