// JSON without rounding: a JavaScript number has 53 bits, and the database's integers have 64.

/** A number as the service wrote it, where JavaScript would write another, as for 2^63-1 or 1.0. */
export class Numeral {
  constructor(text) {
    this.text = text;
  }

  toString() {
    return this.text;
  }
}

export function parse(text) {
  return JSON.parse(text, (_key, value, context) => {
    if (typeof value !== "number") return value;
    if (context) return context.source === String(value) ? value : new Numeral(context.source);
    // An older browser doesn't give the source, so say that digits may be lost.
    return Math.abs(value) > Number.MAX_SAFE_INTEGER ? new Numeral(`≈${value}`) : value;
  });
}

/** `fields` as JSON, with `params` as the user typed them. */
export function withParams(fields, params) {
  if (!params.trim()) return JSON.stringify(fields);
  try {
    JSON.parse(params);
  } catch (error) {
    throw new Error(`The parameters are not JSON: ${error.message}`);
  }
  if (!params.trim().startsWith("{")) {
    throw new Error('The parameters must be a JSON object, such as {"name": "value"}.');
  }
  return `{"params":${params},${JSON.stringify(fields).slice(1)}`;
}
