openapi: 3.1.0
info:
  title: Tickwire gateway
  version: "1"
  description: Finds a player a seat in a session. Identity, settings and limits are in gateway.md.
servers: [{ url: / }]
security: [{ player: [] }, {}]

paths:
  /join:
    post:
      operationId: join
      summary: Ask for a seat
      description: Asking again gives the same seat or ticket.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/JoinRequest" } } }
      responses:
        "200": { $ref: "#/components/responses/Seat" }
        "202": { $ref: "#/components/responses/Ticket" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unidentified" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/TooMany" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /join/{ticket}:
    get:
      operationId: pollTicket
      summary: Poll a ticket, or have its news pushed
      description: A ticket lapses 30 s after it was last asked for. Its id is proof enough; a credential, if sent, must be its player's.
      parameters: [{ $ref: "#/components/parameters/ticket" }]
      responses:
        "200":
          description: The seat, or a stream if Accept names text/event-stream.
          content:
            application/json: { schema: { $ref: "#/components/schemas/JoinReply" } }
            text/event-stream:
              schema:
                type: string
                description: >-
                  Server-sent events: `waiting` (a TicketReply) at once and about every 10 s,
                  and at last `placed` (a JoinReply) or `refused` (a Refusal).
        "202": { $ref: "#/components/responses/Ticket" }
        "401": { $ref: "#/components/responses/Unidentified" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/TooMany" }
        "503": { $ref: "#/components/responses/Unavailable" }
    delete:
      operationId: cancelTicket
      summary: Stop waiting
      description: Refused with 409 once the player has been seated.
      parameters: [{ $ref: "#/components/parameters/ticket" }]
      responses:
        "204": { description: The ticket is cancelled. }
        "401": { $ref: "#/components/responses/Unidentified" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/TooMany" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /sessions/{id}:
    get:
      operationId: getSession
      summary: Ask whether a session is live
      security: []
      parameters: [{ $ref: "#/components/parameters/id" }]
      responses:
        "200":
          description: A session that has ended, or never was, is not live.
          content: { application/json: { schema: { $ref: "#/components/schemas/SessionReply" } } }
        "400": { $ref: "#/components/responses/Invalid" }
        "429": { $ref: "#/components/responses/TooMany" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /sessions/{id}/leave:
    post:
      operationId: leave
      summary: Give up a seat
      parameters: [{ $ref: "#/components/parameters/id" }]
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/SeatRequest" } } }
      responses:
        "204": { description: "The player has no seat in the session, whether or not it had one." }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unidentified" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/TooMany" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /sessions/{id}/resume:
    post:
      operationId: resume
      summary: Get new tokens and edges for a seat that is still held
      description: >-
        While the session is being restored, the answer is held until it is back, or is a 503 after 2 s.
        Ask again after a 429 or a 503. A 404 is final: the match has ended, or the player has left, been
        kicked, lapsed or taken another seat. A player whom the game has teleported gets its seat in the other
        session, so use the reply's sessionId from then on.
      parameters: [{ $ref: "#/components/parameters/id" }]
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/SeatRequest" } } }
      responses:
        "200": { $ref: "#/components/responses/Seat" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unidentified" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/TooMany" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /regions:
    get:
      operationId: listBeacons
      summary: List a beacon for each region that has an edge
      security: []
      responses:
        "200":
          description: Empty where there are no edges.
          content: { application/json: { schema: { type: array, items: { $ref: "#/components/schemas/Beacon" } } } }
        "429": { $ref: "#/components/responses/TooMany" }

  /sessions:
    post:
      operationId: createSession
      summary: Start a session for a roster
      description: >-
        For a trusted backend, on the internal listener alone. Each player gets its seat by joining the
        experience within 30 s. A wrong credential gets a 401 in plain text.
      servers: [{ url: "http://{internal}", variables: { internal: { default: localhost, description: The internal listener's address. } } }]
      security: [{ backend: [] }]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Order" } } }
      responses:
        "201":
          description: The session has started.
          content: { application/json: { schema: { $ref: "#/components/schemas/SessionReply" } } }
        "400": { $ref: "#/components/responses/Invalid" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /purchases:
    post:
      operationId: buy
      summary: Report a purchase, for the game to grant once
      description: For a trusted backend, on the internal listener alone. Repeat it until the answer is not a 503.
      servers: [{ url: "http://{internal}", variables: { internal: { default: localhost, description: The internal listener's address. } } }]
      security: [{ backend: [] }]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/PurchaseOrder" } } }
      responses:
        "200":
          description: The same purchase was stored before.
          content: { application/json: { schema: { $ref: "#/components/schemas/Purchase" } } }
        "201":
          description: The purchase is stored.
          content: { application/json: { schema: { $ref: "#/components/schemas/Purchase" } } }
        "400": { $ref: "#/components/responses/Invalid" }
        "409":
          description: Another purchase has this receipt.
          content: { application/json: { schema: { $ref: "#/components/schemas/Refusal" } } }
        "413": { $ref: "#/components/responses/TooLarge" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /purchases/{receipt}:
    get:
      operationId: getPurchase
      summary: Ask what became of a purchase
      servers: [{ url: "http://{internal}", variables: { internal: { default: localhost, description: The internal listener's address. } } }]
      security: [{ backend: [] }]
      parameters: [{ $ref: "#/components/parameters/receipt" }]
      responses:
        "200":
          description: The purchase as it stands.
          content: { application/json: { schema: { $ref: "#/components/schemas/Purchase" } } }
        "400": { $ref: "#/components/responses/Invalid" }
        "404": { $ref: "#/components/responses/NotFound" }
        "503": { $ref: "#/components/responses/Unavailable" }

components:
  securitySchemes:
    player: { type: http, scheme: bearer, bearerFormat: JWT, description: "Its subject is the player's id. A guest sends none." }
    backend: { type: http, scheme: bearer, description: "The cluster's secret for backends, in hexadecimal." }

  parameters:
    ticket: { name: ticket, in: path, required: true, schema: { type: string } }
    receipt: { name: receipt, in: path, required: true, schema: { type: string, maxLength: 128 } }
    id: { name: id, in: path, required: true, schema: { type: string, maxLength: 48 } }

  headers:
    RetryAfter: { description: Seconds to wait before asking again., schema: { type: integer } }

  responses:
    Seat:
      description: The seat is reserved for 30 s.
      content: { application/json: { schema: { $ref: "#/components/schemas/JoinReply" } } }
    Ticket:
      description: The player must wait.
      headers: { Retry-After: { $ref: "#/components/headers/RetryAfter" } }
      content: { application/json: { schema: { $ref: "#/components/schemas/TicketReply" } } }
    Invalid:
      description: A field or the body is malformed.
      content: { application/json: { schema: { $ref: "#/components/schemas/Refusal" } } }
    Unidentified:
      description: The credential is missing or refused.
      content: { application/json: { schema: { $ref: "#/components/schemas/Refusal" } } }
    Forbidden:
      description: The credential or the resume token is for another player or session.
      content: { application/json: { schema: { $ref: "#/components/schemas/Refusal" } } }
    NotFound:
      description: There is no such experience, ticket, live session, seat or receipt.
      content: { application/json: { schema: { $ref: "#/components/schemas/Refusal" } } }
    Conflict:
      description: A player has another seat or ticket, or no server runs that version.
      content: { application/json: { schema: { $ref: "#/components/schemas/Refusal" } } }
    TooLarge:
      description: The body is over 8 KiB, or an order over 512 KiB.
      content: { application/json: { schema: { $ref: "#/components/schemas/Refusal" } } }
    TooMany:
      description: The address or the player is over its rate.
      headers: { Retry-After: { $ref: "#/components/headers/RetryAfter" } }
      content: { application/json: { schema: { $ref: "#/components/schemas/Refusal" } } }
    Unavailable:
      description: The registry, a server, every edge or the identity provider is down. The request can be repeated.
      headers: { Retry-After: { $ref: "#/components/headers/RetryAfter" } }
      content: { application/json: { schema: { $ref: "#/components/schemas/Refusal" } } }

  schemas:
    JoinRequest:
      type: object
      required: [experienceId]
      properties:
        experienceId: { type: string }
        playerId:
          type: string
          description: A guest's own choice, of 1 to 64 bytes. With a credential it may be left out, and must otherwise be the subject.
        version: { type: string, description: "The client's build of the game; by default, the newest." }
        party:
          type: array
          description: The ids of all who are to play together. Each sends the same list.
          items: { type: string }
        pings:
          type: object
          description: Milliseconds to each region's beacon and back. Unknown regions are ignored.
          additionalProperties: { type: number, minimum: 0, maximum: 60000 }
      examples: [{ experienceId: arena, playerId: p1 }]

    JoinReply:
      type: object
      required: [sessionId, serverAddr, region, edgeAddr, webSocketUrl, joinToken, resumeToken]
      properties:
        sessionId: { type: string }
        serverAddr: { type: string, description: "An opaque region/session handle, not a network address." }
        region: { type: string }
        preferredRegion: { type: string, description: "The best region for the player, if that was full or dead." }
        edgeAddr: { type: string, description: Host and port for UDP. }
        webTransportUrl: { type: string, description: Absent if WebTransport is off. }
        certificateHashes:
          type: array
          description: SHA-256 hashes of the certificates to trust at webTransportUrl; absent if an authority vouches for it.
          items: { type: string, contentEncoding: base64 }
        webSocketUrl: { type: string, description: The way in where UDP is blocked. }
        routingTicket: { type: string, contentEncoding: base64, description: Present if the edge is a relay. }
        spareEdges:
          type: array
          description: Others to pin if the edge dies.
          items: { $ref: "#/components/schemas/Edge" }
        joinToken: { type: string, description: "It holds the connection's secret, so it must travel over HTTPS or loopback." }
        resumeToken: { type: string, description: "Resumes or leaves this seat, for 24 hours." }

    Edge:
      type: object
      required: [edgeAddr, webSocketUrl]
      properties:
        edgeAddr: { type: string, description: Host and port for UDP. }
        webTransportUrl: { type: string, description: Absent if WebTransport is off. }
        certificateHashes:
          type: array
          description: SHA-256 hashes of the certificates to trust at webTransportUrl; absent if an authority vouches for it.
          items: { type: string, contentEncoding: base64 }
        webSocketUrl: { type: string, description: The way in where UDP is blocked. }

    TicketReply:
      type: object
      required: [ticketId, waitingFor]
      properties:
        ticketId: { type: string, description: "A secret: whoever has it can take the seat." }
        waitingFor: { type: string, enum: [room, party, match, region] }

    SeatRequest:
      type: object
      description: It needs a resume token, unless the request has the identity that a join would.
      properties:
        resumeToken: { type: string }
        playerId: { type: string }

    SessionReply:
      type: object
      required: [sessionId, live]
      properties:
        sessionId: { type: string }
        live: { type: boolean }
        restoring: { type: boolean, description: "The session has lost its server, and is expected back." }
        serverAddr: { type: string }

    Beacon:
      type: object
      required: [region, udp, url]
      properties:
        region: { type: string }
        udp: { type: string, description: Host and port that answer a ping of the first hop's protocol. }
        url: { type: string, description: Answers any GET. }

    Order:
      type: object
      description: An unknown field is refused.
      required: [experienceId, roster]
      properties:
        experienceId: { type: string }
        region: { type: string, description: "By default, the first of the experience's that has room." }
        version: { type: string, description: "By default, the newest." }
        seed: { type: integer, format: uint64, minimum: 0, description: Random by default. }
        settings: { type: object, description: Replace the experience's match settings. }
        roster:
          type: array
          minItems: 1
          items:
            type: object
            required: [playerId]
            properties:
              playerId: { type: string, description: 'A credential''s subject, or "guest:" and a guest''s name.' }
              party: { type: string, description: "Up to 48 letters, digits, spaces, dots, dashes or underscores." }
              team: { type: integer, minimum: 0, maximum: 255 }

    PurchaseOrder:
      type: object
      description: An unknown field is refused.
      required: [playerId, receipt, item]
      properties:
        playerId: { type: string, description: 'A credential''s subject, or "guest:" and a guest''s name.' }
        receipt: { type: string, maxLength: 128, description: Names this purchase alone. }
        item: { type: string, maxLength: 128 }
        quantity: { type: integer, minimum: 1, maximum: 1000000000, default: 1 }

    Purchase:
      type: object
      required: [playerId, receipt, item, quantity, state]
      properties:
        playerId: { type: string }
        receipt: { type: string }
        item: { type: string }
        quantity: { type: integer }
        state: { type: string, enum: [pending, granted, refused, failed], description: "A failed one is offered again at its player's next join." }
        reason: { type: string, description: "Why the game refused it, or failed." }

    Refusal:
      type: object
      required: [error]
      properties:
        error: { type: string, description: "The cause, in words." }
