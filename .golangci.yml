version: "2"

run:
  build-tags: [integration]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - gocyclo
    - makezero
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  exclusions:
    rules:
      # An event's apply has its interface's signature, whether or not that event can be refused.
      - {linters: [unparam], path: internal/core/coordinator/, text: \.apply - result 0}
  settings:
    misspell:
      ignore-rules: [ect] # Java's name for Paris
    gocyclo:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point one way. Each rule lists the only packages of ours that a layer may use.
    depguard:
      rules:
        text:
          list-mode: lax
          files: ["**/internal/diag/**", "**/internal/el/**", "**/internal/props/**", "**/internal/secret/**", "!$test"]
          deny: &ours [{pkg: github.com/howdah-dev/howdah, desc: see docs/architecture.md}]
          allow:
            - github.com/howdah-dev/howdah/internal/diag
            - github.com/howdah-dev/howdah/internal/el
            - github.com/howdah-dev/howdah/internal/props
        calendar:
          list-mode: lax
          files: ["**/internal/calendar/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/calendar
        model:
          list-mode: lax
          files: ["**/internal/model/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/diag
            - github.com/howdah-dev/howdah/internal/el
            - github.com/howdah-dev/howdah/internal/props
            - github.com/howdah-dev/howdah/internal/calendar
        format:
          list-mode: lax
          files: ["**/internal/format/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/diag
            - github.com/howdah-dev/howdah/internal/el
            - github.com/howdah-dev/howdah/internal/props
            - github.com/howdah-dev/howdah/internal/model
            - github.com/howdah-dev/howdah/internal/format
            - github.com/howdah-dev/howdah/internal/calendar
        core:
          list-mode: lax
          files: ["**/internal/core/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/diag
            - github.com/howdah-dev/howdah/internal/el
            - github.com/howdah-dev/howdah/internal/props
            - github.com/howdah-dev/howdah/internal/secret
            - github.com/howdah-dev/howdah/internal/model
            - github.com/howdah-dev/howdah/internal/calendar
            - github.com/howdah-dev/howdah/internal/core
        engine:
          list-mode: lax
          files: ["**/internal/engine/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/model
            - github.com/howdah-dev/howdah/internal/core
            - github.com/howdah-dev/howdah/internal/props
        store:
          list-mode: lax
          files: ["**/internal/store/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/props
            - github.com/howdah-dev/howdah/internal/core
        storage:
          list-mode: lax
          files: ["**/internal/storage/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/storage
            - github.com/howdah-dev/howdah/internal/hadoop
        sensor:
          list-mode: lax
          files: ["**/internal/sensor/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/storage
        executor:
          list-mode: lax
          files: ["**/internal/executor/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/executor
            - github.com/howdah-dev/howdah/internal/hadoop
            - github.com/howdah-dev/howdah/internal/props
            - github.com/howdah-dev/howdah/internal/storage
        hadoop:
          list-mode: lax
          files: ["**/internal/hadoop/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/hadoop
            - github.com/howdah-dev/howdah/internal/format/xmltree
            - github.com/howdah-dev/howdah/internal/storage
        hive:
          list-mode: lax
          files: ["**/internal/hive/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/hive
            - github.com/howdah-dev/howdah/internal/hadoop
            - github.com/howdah-dev/howdah/internal/model
            - github.com/howdah-dev/howdah/internal/props
            - github.com/howdah-dev/howdah/internal/settings
            - github.com/howdah-dev/howdah/internal/storage
        home:
          list-mode: lax
          files: ["**/internal/home/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/storage
        lock:
          list-mode: lax
          files: ["**/internal/lock/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/core
            - github.com/howdah-dev/howdah/internal/engine
            - github.com/howdah-dev/howdah/internal/storage
            - github.com/howdah-dev/howdah/internal/home
        action:
          list-mode: lax
          files: ["**/internal/action/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/hive
            - github.com/howdah-dev/howdah/internal/hadoop
            - github.com/howdah-dev/howdah/internal/secret
            - github.com/howdah-dev/howdah/internal/format
            - github.com/howdah-dev/howdah/internal/el
            - github.com/howdah-dev/howdah/internal/props
            - github.com/howdah-dev/howdah/internal/model
            - github.com/howdah-dev/howdah/internal/storage
            - github.com/howdah-dev/howdah/internal/action
            - github.com/howdah-dev/howdah/internal/settings
            - github.com/howdah-dev/howdah/internal/remotehost
            - github.com/howdah-dev/howdah/internal/hadoop
        remotehost:
          list-mode: lax
          files: ["**/internal/remotehost/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/remotehost
        app:
          list-mode: lax
          files: ["**/internal/app/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/diag
            - github.com/howdah-dev/howdah/internal/el
            - github.com/howdah-dev/howdah/internal/props
            - github.com/howdah-dev/howdah/internal/model
            - github.com/howdah-dev/howdah/internal/format
            - github.com/howdah-dev/howdah/internal/core
            - github.com/howdah-dev/howdah/internal/storage
            - github.com/howdah-dev/howdah/internal/action
        runner:
          list-mode: lax
          files: ["**/internal/runner/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/hive
            - github.com/howdah-dev/howdah/internal/diag
            - github.com/howdah-dev/howdah/internal/props
            - github.com/howdah-dev/howdah/internal/model
            - github.com/howdah-dev/howdah/internal/format
            - github.com/howdah-dev/howdah/internal/core
            - github.com/howdah-dev/howdah/internal/engine
            - github.com/howdah-dev/howdah/internal/storage
            - github.com/howdah-dev/howdah/internal/executor
            - github.com/howdah-dev/howdah/internal/home
            - github.com/howdah-dev/howdah/internal/action
            - github.com/howdah-dev/howdah/internal/app
            - github.com/howdah-dev/howdah/internal/el
            - github.com/howdah-dev/howdah/internal/sensor
            - github.com/howdah-dev/howdah/internal/lock
            - github.com/howdah-dev/howdah/internal/settings
            - github.com/howdah-dev/howdah/internal/secret
            - github.com/howdah-dev/howdah/internal/hadoop
        service:
          list-mode: lax
          files: ["**/internal/service/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/diag
            - github.com/howdah-dev/howdah/internal/props
            - github.com/howdah-dev/howdah/internal/secret
            - github.com/howdah-dev/howdah/internal/model
            - github.com/howdah-dev/howdah/internal/format
            - github.com/howdah-dev/howdah/internal/core
            - github.com/howdah-dev/howdah/internal/engine
            - github.com/howdah-dev/howdah/internal/store
            - github.com/howdah-dev/howdah/internal/storage
            - github.com/howdah-dev/howdah/internal/executor
            - github.com/howdah-dev/howdah/internal/home
            - github.com/howdah-dev/howdah/internal/action
            - github.com/howdah-dev/howdah/internal/app
            - github.com/howdah-dev/howdah/internal/runner
            - github.com/howdah-dev/howdah/internal/settings
            - github.com/howdah-dev/howdah/internal/el
            - github.com/howdah-dev/howdah/internal/calendar
            - github.com/howdah-dev/howdah/internal/sensor
            - github.com/howdah-dev/howdah/internal/lock
        settings:
          list-mode: lax
          files: ["**/internal/settings/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/storage
        auth:
          list-mode: lax
          files: ["**/internal/auth/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/auth
        graph:
          list-mode: lax
          files: ["**/internal/graph/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/model
            - github.com/howdah-dev/howdah/internal/core
        api:
          list-mode: lax
          files: ["**/internal/api/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/diag
            - github.com/howdah-dev/howdah/internal/props
            - github.com/howdah-dev/howdah/internal/secret
            - github.com/howdah-dev/howdah/internal/format
            - github.com/howdah-dev/howdah/internal/core
            - github.com/howdah-dev/howdah/internal/app
            - github.com/howdah-dev/howdah/internal/graph
            - github.com/howdah-dev/howdah/internal/auth
            - github.com/howdah-dev/howdah/internal/service
            - github.com/howdah-dev/howdah/internal/calendar
        client:
          list-mode: lax
          files: ["**/internal/client/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/home
            - github.com/howdah-dev/howdah/internal/auth
            - github.com/howdah-dev/howdah/internal/api
        server:
          list-mode: lax
          files: ["**/internal/server/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/home
            - github.com/howdah-dev/howdah/internal/settings
            - github.com/howdah-dev/howdah/internal/auth
            - github.com/howdah-dev/howdah/internal/service
            - github.com/howdah-dev/howdah/internal/api
        cli:
          list-mode: lax
          files: ["**/internal/cli/**", "!$test"]
          deny: *ours
          allow:
            - github.com/howdah-dev/howdah/internal/diag
            - github.com/howdah-dev/howdah/internal/props
            - github.com/howdah-dev/howdah/internal/secret
            - github.com/howdah-dev/howdah/internal/model
            - github.com/howdah-dev/howdah/internal/core
            - github.com/howdah-dev/howdah/internal/storage
            - github.com/howdah-dev/howdah/internal/executor/local
            - github.com/howdah-dev/howdah/internal/home
            - github.com/howdah-dev/howdah/internal/app
            - github.com/howdah-dev/howdah/internal/settings
            - github.com/howdah-dev/howdah/internal/service
            - github.com/howdah-dev/howdah/internal/api
            - github.com/howdah-dev/howdah/internal/client
            - github.com/howdah-dev/howdah/internal/server
        pure:
          files: ["**/internal/core/**", "**/internal/model/**", "**/internal/el/**", "**/internal/calendar/**", "!$test"]
          deny:
            - {pkg: os, desc: decisions are kept apart from I/O}
            - {pkg: net/http, desc: decisions are kept apart from I/O}
            - {pkg: database/sql, desc: decisions are kept apart from I/O}
            - {pkg: math/rand, desc: a run must be repeatable}

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
