import { render } from "preact";
import { App } from "./app.js";
import { followFleet } from "./live.js";
import "./styles/theme.css";
import "./styles/layout.css";
import "./styles/parts.css";

followFleet();
render(<App />, document.getElementById("app") as HTMLElement);
