// The report's entry: shows the session that the file holds, and makes no request.

import { sessionView } from "./session_view.js";

const report = JSON.parse(document.getElementById("report")?.textContent ?? "");
const view = sessionView();
document.getElementById("app")?.append(view.element);
view.update(report);
