// Numbers, times and sizes as a reader wants them.

const inEnglish = (options) => new Intl.NumberFormat("en", options).format;

export const whole = inEnglish({ maximumFractionDigits: 0 });
export const short = inEnglish({ notation: "compact", maximumSignificantDigits: 3 });
export const plain = inEnglish({ maximumSignificantDigits: 6 });
export const percent = inEnglish({ style: "percent", maximumSignificantDigits: 4 });

export const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function duration(seconds) {
  if (seconds < 55) return counted(Math.max(5, 5 * Math.round(seconds / 5)), "second");
  if (seconds < 90 * 60) return counted(Math.round(seconds / 60), "minute");
  if (seconds < 48 * 3600) return counted(Math.round(seconds / 3600), "hour");
  return counted(Math.round(seconds / 86400), "day");
}

export function bytes(size) {
  const power = Math.min(4, Math.floor(Math.log10(size || 1) / 3));
  return `${Number((size / 1000 ** power).toPrecision(2))} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export function moment(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
