// Reads the index and assembles the page.

import { followWithBars, showHeader } from "./bars.js";
import { Report } from "./data.js";
import { DetailsPanel } from "./details.js";
import { isWhole, showDamage } from "./integrity.js";
import { bindKeys } from "./keys.js";
import { Lists } from "./lists.js";
import { Panels } from "./panels.js";
import { SummaryPanel } from "./summary.js";
import { Viewer } from "./viewer.js";

/** @param {unknown} error */
function showFailure(error) {
  console.error(error);
  showDamage(String(error));
}

async function openPage() {
  if (!(await isWhole())) return showDamage();
  const report = await Report.open();
  const styles = new CSSStyleSheet();
  styles.replaceSync(report.index.styles);
  document.adoptedStyleSheets = [styles];
  showHeader(report.index);
  const viewer = new Viewer(report, showFailure);
  const panels = new Panels(viewer);
  followWithBars(viewer);
  new DetailsPanel(viewer);
  if (report.hasOverview) new SummaryPanel(viewer, await report.summaryPages());
  bindKeys(viewer, new Lists(viewer), panels);
  viewer.start();
}

openPage().catch(showFailure);
