// The two ways to carry sealed packets. Each datagram or message is one packet.

/**
 * @typedef {object} Edge
 * @property {string} [webTransportUrl]
 * @property {string[]} [certificateHashes]
 * @property {string} webSocketUrl
 */

/**
 * @typedef {object} Socket
 * @property {Promise<unknown>} opened never settles if the socket ends first
 * @property {Promise<Error>} ended
 * @property {(datagram: Uint8Array<ArrayBuffer>) => void} send drops what a slow path has no room for
 * @property {() => void} close
 */

/** @typedef {(edge: Edge, receive: (datagram: Uint8Array) => void) => Socket} Opener */

// Old inputs are worth nothing, so no more than about a second of them may wait.
const maxWaitingDatagrams = 32;
const maxWaitingBytes = 4096;
// Room for what arrives while the page is busy.
const maxIncoming = 256;
// Closing discards unsent datagrams, among them the goodbye.
const lingerMs = 100;

/** @param {string} base64 */
export const decode = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

/** @type {Opener} */
function webtransport(edge, receive) {
  if (!globalThis.WebTransport) throw new Error("this browser offers no WebTransport on this page");
  if (!edge.webTransportUrl) throw new Error("the server offers no WebTransport");
  const session = new WebTransport(edge.webTransportUrl, {
    serverCertificateHashes: edge.certificateHashes?.map((hash) => ({
      algorithm: "sha-256",
      value: decode(hash),
    })),
  });
  const { datagrams } = session;
  datagrams.incomingHighWaterMark = maxIncoming;
  datagrams.outgoingHighWaterMark = maxWaitingDatagrams;
  const writer = datagrams.writable.getWriter();
  const ignore = () => {}; // `ended` reports every failure
  datagrams.readable.pipeTo(new WritableStream({ write: receive })).catch(ignore);
  return {
    opened: new Promise((resolve) => session.ready.then(resolve, ignore)),
    ended: session.closed.then(
      () => new Error("the WebTransport session closed"),
      (error) => error,
    ),
    send(datagram) {
      if ((writer.desiredSize ?? 0) > 0) writer.write(datagram).catch(ignore);
    },
    close: () => setTimeout(() => session.close(), lingerMs),
  };
}

/** @type {Opener} */
function websocket(edge, receive) {
  const socket = new WebSocket(edge.webSocketUrl);
  socket.binaryType = "arraybuffer";
  socket.onmessage = (message) => receive(new Uint8Array(message.data));
  return {
    opened: new Promise((resolve) => socket.addEventListener("open", resolve)),
    ended: new Promise((resolve) => {
      socket.onclose = (event) => resolve(new Error(`the WebSocket closed with code ${event.code}`));
    }),
    send(datagram) {
      if (socket.readyState === WebSocket.OPEN && socket.bufferedAmount < maxWaitingBytes)
        socket.send(datagram);
    },
    close: () => socket.close(),
  };
}

export const openers = { webtransport, websocket };
