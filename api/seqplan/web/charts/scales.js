// Axes. Each is `{title, min, max, ticks: [{at, text}]}`, on a scale that is already linear.

import { isShare, percent, plain, short } from "../lib/format.js";

/** Round ticks that enclose the values. */
export function linearAxis(title, values, format = plain) {
  const [least, most] = extent(values);
  const span = most - least || Math.abs(most) / 5 || 0.05;
  const power = 10 ** Math.floor(Math.log10(span / 5));
  const step = power * [1, 2, 5, 10].find((factor) => span / (factor * power) <= 5.5);
  const last = Math.ceil(most / step - 1e-9) || Number(least === 0); // a constant 100% gets no 105%
  const first = Math.min(Math.floor(least / step + 1e-9), last - 1);
  const places = Array.from({ length: last - first + 1 }, (_, n) => (first + n) * step);
  const ticks = places.map((at) => ({ at, text: format(at) }));
  return { title, min: first * step, max: last * step, ticks };
}

export const metricAxis = (title, values, metric) =>
  linearAxis(title, values, isShare(metric) ? percent : plain);

/** An axis for amounts, logarithmic if they span over tenfold. `place` puts a value on it. */
export function amountAxis(title, values) {
  const [least, most] = extent(values);
  if (least <= 0 || most < 10 * least)
    return { ...linearAxis(title, values, short), place: Number };
  const [min, max] = padded(Math.log10(least), Math.log10(most));
  const ticks = [];
  for (let power = Math.floor(min); power <= max; power++) {
    for (const value of (max - min > 3 ? [1] : [1, 2, 5]).map((digit) => digit * 10 ** power)) {
      ticks.push({ at: Math.log10(value), text: short(value) });
    }
  }
  const within = ticks.filter(({ at }) => at >= min && at <= max);
  return { title: `${title} (log scale)`, min, max, ticks: within, place: Math.log10 };
}

/**
 * A tick for each of the levels `{text, number}`, in their order. Those with no number, such as
 * "latent", stand apart on the right.
 */
export function levelAxis(title, levels) {
  const numbers = levels.map(({ number }) => number).filter((number) => number != null);
  const [least, most] = extent(numbers);
  const isLog = least > 0 && most >= 8 * least;
  const place = isLog ? Math.log10 : Number;
  const gap = (numbers.length > 1 && (place(most) - place(least)) / 4.5) || 1;
  let end = numbers.length ? place(most) : 0;
  const ticks = levels.map(({ text, number }) => ({
    text,
    at: number == null ? (end += gap) : place(number),
  }));
  const [min, max] = padded(...extent(ticks.map(({ at }) => at)));
  return { title: isLog ? `${title} (log scale)` : title, min, max, ticks };
}

function extent(values) {
  const known = values.filter(Number.isFinite);
  return [Math.min(...known), Math.max(...known)];
}

function padded(min, max) {
  const margin = (max - min) / 20 || 1;
  return [min - margin, max + margin];
}
