# What lineup.swagger.json says beyond the protos and routes.yaml.
openapiOptions:
  file:
    # These hold for the whole merged file, whichever proto file is named.
    - file: lineup/v1/error.proto
      option:
        info:
          title: Lineup
          version: v1
          description: >-
            Queue players, follow their tickets and matches, and read their ratings. Replies include empty fields,
            with null for a message that is unset. A request with an unknown field is refused.
          license: {name: Apache-2.0, url: "https://www.apache.org/licenses/LICENSE-2.0"}
        securityDefinitions:
          security:
            bearer:
              type: TYPE_API_KEY
              in: IN_HEADER
              name: Authorization
              description: "`Bearer`, a space, and a key or a player's token. A Lineup with no authentication needs none."
        security:
          - securityRequirement: {bearer: {}}
        responses:
          default:
            description: A refusal. Its reason is for programs to read.
            schema: {jsonSchema: {ref: .lineup.v1.Error}}

  # Each streaming call is here. The generator would describe grpc-gateway's lines of JSON.
  method:
    - method: lineup.v1.MatchmakingService.WatchTicket
      option:
        produces: &stream [text/event-stream, application/json]
        parameters: &resume
          headers:
            - {name: Last-Event-ID, type: STRING, description: "The number of the last event already seen. It overrides `after`."}
        responses:
          "200":
            description: &events >-
              Server-sent events. The `id` of each is its number, and its `data` is one JSON object of this schema.
              A failure after the stream has begun is an event named `error`, whose `data` is an Error.
            schema: {jsonSchema: {ref: .lineup.v1.TicketEvent}}
          "204": &over {description: "The stream is over, and `Last-Event-ID` was its last event."}
    - method: lineup.v1.MatchmakingService.WatchMatch
      option:
        produces: *stream
        parameters: *resume
        responses:
          "200": {description: *events, schema: {jsonSchema: {ref: .lineup.v1.MatchEvent}}}
          "204": *over
    - method: lineup.v1.MatchmakingService.WatchPlayer
      option:
        produces: *stream
        parameters:
          headers:
            - {name: Last-Event-ID, type: STRING, description: "The cursor of the last event already seen. It overrides `after`."}
        responses:
          "200":
            description: >-
              Server-sent events. The `id` of each is its cursor, and its `data` is one JSON object of this schema.
              A failure after the stream has begun is an event named `error`, whose `data` is an Error.
            schema: {jsonSchema: {ref: .lineup.v1.PlayerEvent}}
    - method: lineup.v1.PartyService.WatchParty
      option:
        produces: *stream
        parameters: *resume
        responses:
          "200": {description: *events, schema: {jsonSchema: {ref: .lineup.v1.PartyEvent}}}
          "204": *over
    - method: lineup.v1.GameServerService.WatchServer
      option:
        produces: *stream
        parameters: *resume
        responses:
          "200": {description: *events, schema: {jsonSchema: {ref: .lineup.v1.ServerEvent}}}
    - method: lineup.v1.FeedService.WatchFeed
      option:
        produces: *stream
        parameters: *resume
        responses:
          "200": {description: *events, schema: {jsonSchema: {ref: .lineup.v1.FeedEvent}}}
