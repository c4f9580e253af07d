import { indexOf } from "./api.js";
import { byId, fixed, setText } from "./dom.js";
import { table } from "./table.js";
import { explain, fateOf, rate } from "./why.js";

/** @import { Entity, Focus, Game, Replica, Report } from "./api.js" */
/** @import { Column } from "./table.js" */

/** The map shows the rest, and any entity can be found by its id. */
const MOST_ROWS = 200;
const BRIEF = 24;

/** @type {(title: string) => Column<{name: string, value: string}>[]} */
const valueColumns = (title) => [
  { title: "Component", width: 96, text: (row) => row.name },
  { title, style: "wrap", text: (row) => row.value },
];

/** Values can be long, so only the clicked replica's is shown whole. */
let openedReplica = "";

/** @type {Column<Replica>[]} */
const replicaColumns = [
  { title: "Replica", width: 96, text: (replica) => replica.Name },
  { title: "Rate", width: 56, text: (replica) => (replica.Current ? rate(replica.Hz) : "owed") },
  {
    title: "Value",
    style: "wrap",
    text: ({ Name, Value }) =>
      Name === openedReplica || Value.length <= BRIEF ? Value : `${Value.slice(0, BRIEF)}…`,
  },
];

/**
 * Returns a function that lists a report's entities.
 * @type {(game: Game, focus: Focus, refocus: (change: Partial<Focus>) => void) => (report: Report) => void}
 */
export function entitiesPanel(game, focus, refocus) {
  /** @type {(entity: Entity) => string} */
  let describe = () => "";
  /** @type {Column<Entity>[]} */
  const columns = [
    { title: "Id", width: 66, text: (entity) => entity.ID },
    { title: "Player or components", text: (entity) => describe(entity) },
  ];
  /** @type {Column<Entity>[]} */
  const liveColumns = [
    {
      title: "Why",
      width: 104,
      text: ({ Why }) => (Why ? fateOf(Why).label : ""),
      colour: ({ Why }) => (Why ? fateOf(Why).colour : ""),
      rank: ({ Why }) => Number(!Why?.Visible) + Number(Why?.Overdue) / 2,
    },
    {
      title: "Away",
      width: 52,
      style: "number",
      text: ({ Why }) => (Why?.Distance ? fixed(Why.Distance, 1) : ""),
      rank: ({ Why }) => -(Why?.Distance ?? 0),
    },
    { title: "Rate", width: 58, style: "number", text: ({ Why }) => (Why?.Visible ? rate(Why.Hz) : "") },
  ];
  const show = table("entities-table", game.Replay ? columns : [...columns, ...liveColumns], {
    pick: (entity) => refocus({ entity: indexOf(entity.ID) }),
    picked: (entity) => indexOf(entity.ID) === focus.entity,
  });
  const find = /** @type {HTMLInputElement} */ (byId("find"));
  find.oninput = () => refocus({ entity: /^\d{1,6}/.exec(find.value.trim())?.[0] ?? "" });

  return ({ Entities, Players, Population, Shapes, View }) => {
    const controllers = new Map(Players.map((player) => [player.Controls, player.Player]));
    describe = (entity) => controllers.get(entity.ID) ?? Shapes[entity.Shape].join(" ");
    const sent = View
      ? `${fixed(View.Visible)} of ${fixed(Population)} go to ${focus.player}`
      : fixed(Population);
    setText(byId("entities-note"), Population > MOST_ROWS ? `${sent} · ${MOST_ROWS} listed` : sent);
    show(Entities.slice(0, MOST_ROWS).sort((a, b) => Number(indexOf(a.ID)) - Number(indexOf(b.ID))));
  };
}

/**
 * Returns a function that shows what the picked player is sent of the picked entity, or else of its own.
 * @type {(game: Game, focus: Focus) => (report: Report) => void}
 */
export function detailPanel(game, focus) {
  const showValues = table("values-table", valueColumns(game.Replay ? "On the server" : "As last sent"));
  const showReplicas = table("replicas-table", replicaColumns, {
    pick: ({ Name }) => {
      openedReplica = openedReplica === Name ? "" : Name;
    },
  });

  return ({ Entities, Players, Shapes, State, View }) => {
    const own = Players.find((player) => player.Player === focus.player)?.Controls;
    const entity = Entities.find(({ ID }) => (focus.entity ? indexOf(ID) === focus.entity : ID === own));
    let why = "Pick a player, then an entity, to see whether it is sent and why.";
    if (game.Replay) why = entity ? "" : "Pick a player or an entity to see all of its fields.";
    if (entity?.Why) why = explain(entity.Why, game.FrameHz);
    else if (focus.entity && !entity) why = `No living entity has the index ${focus.entity}.`;
    setText(byId("detail-title"), `Entity ${entity?.ID ?? ""}`);
    setText(byId("detail-note"), entity ? Shapes[entity.Shape].join(" ") : "");
    setText(byId("why"), why);
    showValues(
      (State ?? entity?.Why?.Values ?? []).map(({ Name, Fields }) => ({
        name: Name,
        value: Fields.map((field) => field.join("\u00a0")).join(",  "),
      })),
    );
    showReplicas(View?.Replicas ?? []);
  };
}
