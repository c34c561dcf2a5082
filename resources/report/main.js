// Reads the index and assembles the page.

import { followWithBars, showHeader } from "./bars.js";
import { Report } from "./data.js";
import { DetailsPanel } from "./details.js";
import { byId, make } from "./dom.js";
import { bindKeys } from "./keys.js";
import { Lists } from "./lists.js";
import { Viewer } from "./viewer.js";

/** @param {unknown} error */
function showFailure(error) {
  console.error(error);
  byId("warnings").append(make("div", "", `This report is damaged, or the browser is too old to read it (${error}).`));
}

async function openPage() {
  const report = await Report.open();
  const styles = new CSSStyleSheet();
  styles.replaceSync(report.index.styles);
  document.adoptedStyleSheets = [styles];
  showHeader(report.index);
  const viewer = new Viewer(report, showFailure);
  followWithBars(viewer);
  new DetailsPanel(viewer);
  bindKeys(viewer, new Lists(viewer));
  viewer.start();
}

openPage().catch(showFailure);
