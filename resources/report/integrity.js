// The page says that it is damaged until this has found it whole, so a file that lost its script says so too.

import { byId } from "./dom.js";

/** @param {HTMLScriptElement} block */
function bytesIn(block) {
  // Only plain blocks, which are small, have characters of several bytes.
  if (block.type === "application/json") return new Blob([block.text]).size;
  return [...block.childNodes].reduce((sum, text) => sum + (text instanceof Text ? text.length : 0), 0);
}

/** @param {string} [reason] */
export function showDamage(reason) {
  document.documentElement.className = "";
  if (reason) byId("damaged").append(` (${reason})`);
  document.body.ariaBusy = "false";
}

/** Waits for the rest of the file, whose last tag tells how many bytes its blocks have. */
export async function isWhole() {
  document.documentElement.className = "whole";
  if (document.readyState === "loading")
    await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve, { once: true }));
  const bytes = [...document.scripts].reduce((sum, script) => sum + (script.id ? bytesIn(script) : 0), 0);
  const hasStyle = Boolean(document.querySelector("style")?.sheet);
  return hasStyle && document.getElementById("end")?.dataset.bytes === String(bytes);
}
