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
    # The stored records have no version in their package: the store has one of its own.
    - PACKAGE_VERSION_SUFFIX
  # These names are Open Match's to choose.
  ignore: [api/openmatch]
breaking:
  use: [FILE]
