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
    - forbidigo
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
        # Services meet through api/, the store and the pure packages.
        wiring:
          files: [$all, "!$test", "!**/internal/cli/**"]
          deny:
            - {pkg: github.com/lineup-mm/lineup/internal/services/frontend$, desc: &wiring only internal/cli wires services and allocators together}
            - {pkg: github.com/lineup-mm/lineup/internal/services/director$, desc: *wiring}
            - {pkg: github.com/lineup-mm/lineup/internal/services/beacon$, desc: *wiring}
            - {pkg: github.com/lineup-mm/lineup/evaluator$, desc: *wiring}
            - {pkg: github.com/lineup-mm/lineup/internal/services/ratingsvc$, desc: *wiring}
            - {pkg: github.com/lineup-mm/lineup/mmf/server$, desc: *wiring}
            - {pkg: github.com/lineup-mm/lineup/director/allocator/agones$, desc: *wiring}
            - {pkg: github.com/lineup-mm/lineup/director/allocator/none$, desc: *wiring}
            - {pkg: github.com/lineup-mm/lineup/director/allocator/webhook$, desc: *wiring}
            - {pkg: github.com/lineup-mm/lineup/internal/lifecycle/staticallocator$, desc: *wiring}
        # Imports in internal/ run one way: config < platform < store < ratings < admission < windows < openmatch, lifecycle < archive < services < sim < cli.
        # Each rule names a folder, and lists those that may not import it.
        platform: {files: ["**/internal/config/**", "!$test"], deny: [{pkg: github.com/lineup-mm/lineup/internal/platform, desc: &order imports in internal/ run one way}]}
        store: {files: ["**/internal/{config,platform}/**", "!$test"], deny: [{pkg: github.com/lineup-mm/lineup/internal/store, desc: *order}]}
        ratings: {files: ["**/internal/{config,platform,store}/**", "!$test"], deny: [{pkg: github.com/lineup-mm/lineup/internal/ratings, desc: *order}]}
        admission: {files: ["**/internal/{config,platform,store,ratings}/**", "!$test"], deny: [{pkg: github.com/lineup-mm/lineup/internal/admission, desc: *order}]}
        windows: {files: ["**/internal/{config,platform,store,ratings,admission}/**", "!$test"], deny: [{pkg: github.com/lineup-mm/lineup/internal/windows, desc: *order}]}
        openmatch: {files: ["**/internal/{config,platform,store,ratings,admission,windows,lifecycle}/**", "!$test"], deny: [{pkg: github.com/lineup-mm/lineup/internal/openmatch, desc: *order}]}
        lifecycle: {files: ["**/internal/{config,platform,store,ratings,admission,windows,openmatch}/**", "!$test"], deny: [{pkg: github.com/lineup-mm/lineup/internal/lifecycle, desc: *order}]}
        archive: {files: ["**/internal/{config,platform,store,ratings,admission,windows,openmatch,lifecycle}/**", "!$test"], deny: [{pkg: github.com/lineup-mm/lineup/internal/archive, desc: *order}]}
        services: {files: ["**/internal/{config,platform,store,ratings,admission,windows,openmatch,lifecycle,archive}/**", "!$test"], deny: [{pkg: github.com/lineup-mm/lineup/internal/services, desc: *order}]}
        sim: {files: ["**/internal/{config,platform,store,ratings,admission,windows,openmatch,lifecycle,archive,services}/**", "!$test"], deny: [{pkg: github.com/lineup-mm/lineup/internal/sim, desc: *order}]}
        cli: {files: ["**/internal/{config,platform,store,ratings,admission,windows,openmatch,lifecycle,archive,services,sim}/**", "!$test"], deny: [{pkg: github.com/lineup-mm/lineup/internal/cli, desc: *order}]}
        # What is not listed may do I/O. A name with no $ stands for the packages below it too.
        pure:
          list-mode: strict
          files:
            - "**/mmf/*.go"
            - "**/mmf/**/*.go"
            - "**/internal/{admission,admission/declaration,windows,lifecycle,config/ruleset,config/spelling}/*.go"
            - "**/ratingsvc/glicko2/*.go"
            - "!**/mmf/{server,mmftest,internal/fixture}/**"
            - "!$test"
          allow:
            - bytes$
            - cmp$
            - container
            - context$
            - crypto/sha256$
            - crypto/subtle$
            - encoding
            - errors$
            - fmt$
            - hash/fnv$
            - iter$
            - maps$
            - math$
            - math/bits$
            - math/rand/v2$
            - slices$
            - sort$
            - strconv$
            - strings$
            - time$
            - unicode
            - github.com/agnivade/levenshtein$
            - github.com/lineup-mm/lineup/api/lineup/v1$
            - github.com/lineup-mm/lineup/api/playlist$
            - github.com/lineup-mm/lineup/internal/admission
            - github.com/lineup-mm/lineup/internal/lifecycle/record$
            - github.com/lineup-mm/lineup/internal/ratings/result$
            - github.com/lineup-mm/lineup/internal/platform/apierror$
            - github.com/lineup-mm/lineup/internal/config/ruleset$
            - github.com/lineup-mm/lineup/internal/config/spelling$
            - github.com/lineup-mm/lineup/internal/store$
            - github.com/lineup-mm/lineup/internal/windows
            - github.com/lineup-mm/lineup/mmf
            - github.com/lineup-mm/lineup/ratingsvc/glicko2$
            - google.golang.org/grpc/codes$
            - google.golang.org/protobuf
        open-match:
          files: ["**/internal/{services/*,lifecycle/runner,lifecycle/trend,sim,sim/tune}/*.go", "!$test"]
          deny:
            - {pkg: github.com/lineup-mm/lineup/api/openmatch$, desc: speak to Open Match through internal/openmatch/client}
        test-doubles:
          files: [$all, "!$test", "!**/redistest/**"]
          deny:
            - pkg: github.com/alicebob/miniredis
              desc: the product never links miniredis
    # These are the ways out of a pure package that its imports leave open.
    forbidigo:
      analyze-types: true
      forbid:
        - {pattern: '^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTicker|NewTimer)$', msg: a decision is given the time}
        - {pattern: '^rand\.(N|(Int|Uint|Float|Norm|Exp)\w*|Perm|Shuffle)$', msg: a decision is given its seed}
        - {pattern: '^(fmt\.(Print|Scan)\w*|playlist\.Load)$', msg: a decision does no I/O}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [forbidigo], path-except: '^(mmf/|internal/(admission|admission/declaration|windows|lifecycle|config/ruleset|config/spelling)/[^/]+$|ratingsvc/glicko2/)'}
      - {linters: [forbidigo], path: '^mmf/(server|mmftest|internal/fixture)/|_test\.go$'}
      # A test's strings are short, and the functions in its tables share one signature.
      - {linters: [modernize], path: '_test\.go$', text: '^stringsbuilder'}
      - {linters: [unparam], path: '_test\.go$', text: '\$\d+ - result 0 \(error\) is always nil'}
      # It shares out what is left of its context's deadline.
      - {linters: [forbidigo], path: '^mmf/internal/search/', text: time.Until}
formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/lineup-mm/lineup]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
