version: "2"

run:
  # Waits for another run on this machine instead of failing.
  allow-serial-runners: true
  # The tests that `make test` leaves out.
  build-tags: [crash, databases, eval, fixture, kube, notebook, packages, proxy, quality, release, specs]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable:
    - gofmt

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars

  exclusions:
    presets:
      - std-error-handling
    rules:
      # Tests may use any library, and plug real drivers into their parents.
      - path: _test\.go$
        linters: [depguard]
        text: from list '(library|parent)-

  settings:
    nolintlint:
      require-explanation: true
      require-specific: true

    staticcheck:
      # The defaults, less mere rewrites (QF) and the ban on errors that are
      # sentences (ST1005): many of ours are shown to people.
      checks: [all, -QF*, -ST1000, -ST1003, -ST1005, -ST1016, -ST1020, -ST1021, -ST1022]

    depguard:
      rules:
        # Imports run one way: cmd -> feature -> bot -> agent -> sandbox -> image, with store under all.
        # Each layer lists what it may import of this module, so the core can import no feature.
        layer-feature:
          files: ["${base-path}/feature/**"]
          list-mode: lax
          allow: [deckhand/feature, deckhand/bot, deckhand/agent, deckhand/sandbox, deckhand/image, deckhand/store, deckhand/internal]
          deny:
            - { pkg: deckhand/, desc: only cmd is above the features }
        layer-bot:
          files: ["${base-path}/bot/**"]
          list-mode: lax
          allow: [deckhand/bot, deckhand/agent, deckhand/sandbox, deckhand/store, deckhand/internal]
          deny:
            - { pkg: deckhand/, desc: the core knows no feature }
        layer-agent:
          files: ["${base-path}/agent/**"]
          list-mode: lax
          allow: [deckhand/agent, deckhand/sandbox, deckhand/store, deckhand/internal]
          deny:
            - { pkg: deckhand/, desc: the core knows no feature; and bot imports agent }
        layer-sandbox:
          files: ["${base-path}/sandbox/**"]
          list-mode: lax
          allow: [deckhand/sandbox, deckhand/image, deckhand/store, deckhand/internal]
          deny:
            - { pkg: deckhand/, desc: the core knows no feature; and agent imports sandbox }
        layer-image:
          files: ["${base-path}/image/**"]
          list-mode: lax
          allow: [deckhand/image]
          deny:
            - { pkg: deckhand/, desc: image is a leaf }
        layer-store:
          files: ["${base-path}/store/**"]
          list-mode: lax
          allow: [deckhand/store]
          deny:
            - { pkg: deckhand/, desc: store is a leaf }
        layer-internal:
          files: ["${base-path}/internal/**"]
          list-mode: lax
          allow: [deckhand/internal, deckhand/sandbox$, deckhand/store]
          deny:
            - { pkg: deckhand/, desc: internal is under the core }
        layer-backup:
          files: ["${base-path}/backup/**"]
          list-mode: lax
          allow: [deckhand/backup, deckhand/sandbox$, deckhand/store]
          deny:
            - { pkg: deckhand/, desc: backup knows only the store and the sandboxes' manager }
        layer-control:
          files: ["${base-path}/control/**"]
          deny:
            - { pkg: deckhand/, desc: control is a leaf }
        layer-e2e:
          files: [$all, "!${base-path}/e2e/**"]
          deny:
            - { pkg: deckhand/e2e, desc: nothing outside e2e imports it }

        # Adapters, drivers and the model import their parent, and cmd plugs them in.
        parent-bot:
          files: ["${base-path}/{feature,bot}/**", "!${base-path}/bot/{slack,telegram,terminal}/**"]
          deny:
            - { pkg: deckhand/bot/slack, desc: cmd plugs adapters in }
            - { pkg: deckhand/bot/telegram, desc: cmd plugs adapters in }
            - { pkg: deckhand/bot/terminal, desc: cmd plugs adapters in }
        parent-agent:
          files: ["${base-path}/{feature,bot,agent}/**", "!${base-path}/agent/model/**"]
          deny:
            - { pkg: deckhand/agent/model, desc: cmd plugs the model in }
        parent-sandbox:
          files: ["${base-path}/{feature,bot,agent,sandbox}/**", "!${base-path}/sandbox/{docker,kube}/**"]
          deny:
            - { pkg: deckhand/sandbox/docker, desc: cmd plugs drivers in }
            - { pkg: deckhand/sandbox/kube, desc: cmd plugs drivers in }
        parent-egress:
          files: ["${base-path}/{bot,agent,sandbox}/**", "!${base-path}/sandbox/egress/**"]
          deny:
            - { pkg: deckhand/sandbox/egress, desc: cmd plugs the proxy in }

        # Each of these libraries is known to one package.
        library-slack:
          files: [$all, "!${base-path}/{bot/slack,e2e}/**"]
          deny:
            - { pkg: github.com/slack-go/, desc: only bot/slack knows Slack }
        library-telegram:
          files: [$all, "!${base-path}/{bot/telegram,e2e}/**"]
          deny:
            - { pkg: github.com/go-telegram-bot-api/, desc: only bot/telegram knows Telegram }
        library-docker:
          files: [$all, "!${base-path}/{sandbox/docker,e2e}/**"]
          deny:
            - { pkg: github.com/docker/docker, desc: only sandbox/docker knows Docker }
        library-kubernetes:
          files: [$all, "!${base-path}/{sandbox/kube,e2e}/**"]
          deny:
            - { pkg: k8s.io/, desc: only sandbox/kube knows Kubernetes }
        library-kubernetes-groups:
          files: [$all]
          deny:
            - { pkg: k8s.io/client-go/kubernetes, desc: it links every API group and slows each start }
        library-bbolt:
          files: [$all, "!${base-path}/{store,migrate,e2e}/**"]
          deny:
            - { pkg: go.etcd.io/bbolt, desc: only store and its migration know bbolt }
        library-mcp:
          files: [$all, "!${base-path}/{feature/mcp,e2e}/**"]
          deny:
            - { pkg: github.com/modelcontextprotocol/, desc: only feature/mcp knows the MCP SDK }
        library-clickhouse:
          files: [$all, "!${base-path}/feature/sql/clickhouse/**"]
          deny:
            - { pkg: github.com/ClickHouse/, desc: only feature/sql/clickhouse knows ClickHouse's driver }
        library-mysql:
          files: [$all, "!${base-path}/feature/sql/mysql/**"]
          deny:
            - { pkg: github.com/go-sql-driver/, desc: only feature/sql/mysql knows MySQL's driver }
        library-sqlite:
          files: [$all, "!${base-path}/feature/sql/sqlite/**"]
          deny:
            - { pkg: github.com/ncruces/, desc: only feature/sql/sqlite knows SQLite }
        library-postgres:
          files: [$all, "!${base-path}/feature/sql/postgres/**"]
          deny:
            - { pkg: github.com/jackc/, desc: only feature/sql/postgres knows pgx }
        library-prometheus:
          files: [$all, "!${base-path}/{internal/metrics,e2e}/**"]
          deny:
            - { pkg: github.com/prometheus/, desc: only internal/metrics knows Prometheus }
        library-anthropic:
          files: [$all, "!${base-path}/agent/model/claude/**"]
          deny:
            - { pkg: github.com/anthropics/, desc: only agent/model/claude knows Anthropic's SDK }
        library-openai:
          files: [$all, "!${base-path}/{agent/model,e2e}/**"]
          deny:
            - { pkg: github.com/sashabaranov/go-openai, desc: only agent/model knows go-openai }
