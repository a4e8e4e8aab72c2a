version: v2
modules:
  - path: api
  - path: internal
lint:
  use: [STANDARD]
  except:
    # Enums are nested in their messages, so that JSON shows SEARCHING and not TICKET_STATE_SEARCHING.
    - ENUM_VALUE_PREFIX
    # Calls return the resource itself, which keeps their JSON flat.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_RESPONSE_STANDARD_NAME
  # These names are Open Match's to choose.
  ignore: [api/openmatch]
  ignore_only:
    PACKAGE_VERSION_SUFFIX: [internal]
breaking:
  use: [FILE]
