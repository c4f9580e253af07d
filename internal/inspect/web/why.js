// Puts the server's verdict on an entity into words and colours.

import { fixed } from "./dom.js";

/** @import { Standing } from "./api.js" */

/** @typedef {{label: string, colour: string}} Fate */

const SENT = "#4cc9a0";
const UNSEEN = "#66728a";

/** @type {Record<string, Fate & {sentence: (why: Standing) => string}>} */
const reasons = {
  owner: { label: "own", colour: "#ffffff", sentence: () => "The player owns it." },
  ring: { label: "ring", colour: SENT, sentence: (why) => `It is ${away(why)}, in ring ${why.Ring}.` },
  unplaced: { label: "everywhere", colour: SENT, sentence: () => "No rings apply to it." },
  always: { label: "always", colour: SENT, sentence: () => "It is always in view." },
  team: { label: "team", colour: SENT, sentence: () => "It is always in its team’s view." },
  follows: {
    label: "follows",
    colour: SENT,
    sentence: (why) => `It follows ${why.Leader}, which is in view.`,
  },
  range: {
    label: "out of range",
    colour: UNSEEN,
    sentence: (why) => `It is ${away(why)}, and its outermost ring ends at ${why.Reach}.`,
  },
  viewpoint: { label: "no viewpoint", colour: UNSEEN, sentence: () => "The player has had no viewpoint." },
  filter: { label: "filtered", colour: "#c08cf5", sentence: () => "One of the game’s filters hides it." },
  sight: {
    label: "behind a wall",
    colour: "#f26d6d",
    sentence: (why) => `Line of sight withholds it: it is an enemy behind a wall, ${away(why)}.`,
  },
  leader: {
    label: "leader unseen",
    colour: UNSEEN,
    sentence: (why) => `It follows ${why.Leader}, which is not in view.`,
  },
  audience: {
    label: "nothing to send",
    colour: UNSEEN,
    sentence: (why) => `None of its components goes to the ${why.Audience} audience.`,
  },
  unchecked: {
    label: "not yet checked",
    colour: UNSEEN,
    sentence: () => "No snapshot has looked at it yet.",
  },
};

const ringColours = [SENT, "#5b9cf5", "#7f86f0", "#6fb7c9"];

/** @param {Standing} why */
const away = (why) => (why.Distance === null ? "at no finite distance" : `${fixed(why.Distance, 1)} away`);

/** @type {(why: Standing) => Fate} */
export function fateOf(why) {
  if (why.Overdue) return { label: "over budget", colour: "#f2b84b" };
  if (why.Reason !== "ring" || why.Ring === 0) return reasons[why.Reason];
  return { label: `ring ${why.Ring}`, colour: ringColours[why.Ring - 1] };
}

/** @param {number} hz */
export const rate = (hz) => `${Number(hz.toFixed(2))} Hz`;

/** @type {(why: Standing, frameHz: number) => string} */
export function explain(why, frameHz) {
  const cause = reasons[why.Reason].sentence(why);
  if (!why.Visible) return `Not sent. ${cause}`;
  const age = why.Age > 0 ? ` The state last sent is ${fixed((1000 * why.Age) / frameHz)} ms old.` : "";
  if (why.Overdue) return `Waiting: its turn has come, but the byte budget is spent. ${cause}${age}`;
  return `Sent at up to ${rate(why.Hz)}, as the ${why.Audience} sees it. ${cause}${age}`;
}
