// The queries that the page writes itself. A label can't be a parameter, so names are quoted.

export function quoted(name) {
  return /^[A-Za-z_]\w*$/.test(name) ? name : `\`${name.replaceAll("`", "``")}\``;
}

export const instancesOf = (name) => `MATCH (n:${quoted(name)}) RETURN n LIMIT 100`;
export const pairsOf = (name) => `MATCH (a)-[r:${quoted(name)}]->(b) RETURN a, r, b LIMIT 50`;
export const SOME_PAIRS = "MATCH (a)-[r]->(b) RETURN a, r, b LIMIT 50";
export const SOME_NODES = "MATCH (n) RETURN n LIMIT 100";
