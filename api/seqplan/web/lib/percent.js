// Boxes in which a share is written as a percentage.

import { mistake } from "./errors.js";
import { plain } from "./format.js";

export const percentText = (share) =>
  `${Number((100 * share).toPrecision(12))}${share <= 0.01 ? "%" : ""}`;

/** The share that `text` means, or NaN. `maximum` is the largest allowed, if one is. */
export function shareIn(text, path, maximum) {
  const number = Number(text.match(/^([-+\d.e]+)\s*%?$/i)?.[1]);
  // 0.7 is far more often a share than a percentage. 1 can be a share only where 100% can be.
  if (!text.endsWith("%") && number > 0 && (number < 1 || number === maximum)) {
    const asShare = plain(100 * number);
    throw mistake(path, `Write ${asShare} for ${asShare}%, or ${text}% if you mean that.`);
  }
  return Number((number / 100).toPrecision(12));
}
