// The release's data. Each part is unpacked once, when a view first needs it.

const packedParts = JSON.parse(document.getElementById("parts").textContent);
const unpackedParts = new Map();

// What every view uses. `loadCore` fills it.
export const data = {};

export function part(name) {
  if (!unpackedParts.has(name)) unpackedParts.set(name, name in packedParts ? unpack(packedParts[name]) : null);
  return unpackedParts.get(name);
}

async function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const unpacked = await new Response(stream).json();
  return Object.fromEntries(
    Object.entries(unpacked).map(([name, value]) => [name, value?.columns ? rowsOf(value) : value]),
  );
}

function rowsOf({ columns, rows }) {
  return rows.map((row) => Object.fromEntries(columns.map((column, index) => [column, row[index]])));
}

export async function loadCore() {
  Object.assign(data, await part("core"), await part("sides"));
  data.resultById = indexed(data.results, "id");
  data.seriesById = indexed(data.series, "id");
  data.chipById = indexed(data.chips, "accelerator");
  data.nameById = indexed(data.names, "id");
  data.roundByName = indexed(data.rounds, "round");
  data.architectureById = indexed(data.architectures, "id");
}

export const resultOf = (id) => data.resultById.get(id);
export const indexed = (rows, column) => new Map(rows.map((row) => [row[column], row]));
export const distinct = (values) => [...new Set(values)];
export const ascending = (numbers) => distinct(numbers).sort((a, b) => a - b);
export const roundsAmong = (names) => data.rounds.map((row) => row.round).filter((name) => names.includes(name));
export const roundOrder = (name) => data.roundByName.get(name).round_order;

export function grouped(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    if (!groups.has(keyOf(row))) groups.set(keyOf(row), []);
    groups.get(keyOf(row)).push(row);
  }
  return groups;
}
