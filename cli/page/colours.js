// Gives each process and module one colour for the whole page. page.css makes the shades.

// The first colours have these hues, which are far apart. Later ones go on by the golden angle.
const FIRST_HUES = [255, 55, 150, 340, 200, 95, 300, 25, 175, 125];

/** @type {Map<string, string>} */
const colours = new Map();
let coloursMade = 0;

/** A style attribute that has not been given out before. */
export function newColour() {
  const rank = coloursMade++;
  return `--hue:${FIRST_HUES[rank] ?? Math.round(rank * 137.5) % 360};--lift:${[0, 0.09, -0.05][rank % 3]}`;
}

/** The colour of a file's name, in any letter case. A name without one yet takes `offered`, or a new one. @param {string} name @param {string} [offered] */
export function colourOf(name, offered) {
  const key = name.toLowerCase();
  const colour = colours.get(key) ?? offered ?? newColour();
  colours.set(key, colour);
  return colour;
}
