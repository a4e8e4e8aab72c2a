version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usetesting
  settings:
    gocognit:
      min-complexity: 30
    thelper:
      # A function that takes a *testing.T is as often a test's body as a helper.
      test: {begin: false}
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        # Services meet through api/, the store and the pure packages. Only the CLI wires them together.
        services:
          files: [$all, "!$test", "!**/internal/cli/**"]
          deny:
            - pkg: github.com/lineup-mm/lineup/frontend$
            - pkg: github.com/lineup-mm/lineup/director$
            - pkg: github.com/lineup-mm/lineup/evaluator$
            - pkg: github.com/lineup-mm/lineup/ratingsvc$
            - pkg: github.com/lineup-mm/lineup/mmf/server$
        test-doubles:
          files: [$all, "!$test", "!**/redistest/**"]
          deny:
            - pkg: github.com/alicebob/miniredis
              desc: the product never links miniredis
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/lineup-mm/lineup]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
