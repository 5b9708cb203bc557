// JSON that survives JavaScript's one kind of number.

// A seed may be too large for it, and to scikit-learn a setting of 1.0 is not one of 1.
const AT_RISK = /"seed": ?\d{16}|"(settings|grid)":/;
const spellings = new WeakMap();

/** Whole numbers that are written with a point get it back from `toJson`. */
export function fromJson(text, careful = AT_RISK.test(text)) {
  function keep(name, value, { source } = {}) {
    if (name === "seed" && value > Number.MAX_SAFE_INTEGER) return source ?? value;
    if (Number.isInteger(value) && source?.includes(".")) {
      spellings.set(this, { ...spellings.get(this), [name]: source });
    }
    return value;
  }
  return JSON.parse(text, careful ? keep : undefined);
}

export function toJson(data) {
  return JSON.stringify(data, function (name, value) {
    const source = spellings.get(this)?.[name];
    return Number(source) === value ? JSON.rawJSON(source) : value;
  });
}
