// The view in the page's address and the browser's history, so that it can be linked to and
// returned to.

// `place` is a message's id, how far down the screen it is, and whether it has the cursor.
// `logPlace` and `matchesPlace` are where the reader left the whole log and a filter's matches.
// `jumps` holds the views that far jumps were made from, the latest last.
const WHOLE_LOG = Object.freeze({
  topic: null,
  search: "",
  speaker: "",
  open: false,
  place: null,
  logPlace: null,
  matchesPlace: null,
  jumps: [],
});
// A notebook's frame has no address of its own, and must leave the notebook's history alone.
const HAS_ADDRESS = location.protocol !== "about:";

function viewInAddress() {
  if (history.state) return { ...WHOLE_LOG, ...history.state };
  const given = new URLSearchParams(location.hash.slice(1));
  return {
    ...WHOLE_LOG,
    channel: given.get("channel"),
    topic: given.get("topic"),
    search: given.get("search") ?? "",
    speaker: given.get("speaker") ?? "",
    open: given.has("open"),
    system: given.has("system"),
    place: given.has("at") ? { id: given.get("at"), top: ui.log.clientHeight / 3, cursor: true } : null,
  };
}

/** `method` is "pushState" for a view that Back should leave, else "replaceState". */
function writeAddress(view, method) {
  if (!HAS_ADDRESS) return;
  const { channel, topic, search, speaker, open, system, place } = view;
  const parts = { channel, topic, search, speaker, open: Number(open), system: Number(system), at: place?.id };
  history[method](view, "", `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value))}`);
}
