import { render } from "preact";
import { App } from "./app.tsx";
import "./styles/base.css";
import "./styles/frame.css";
import "./styles/graph.css";
import "./styles/views.css";
import "./styles/task.css";
import "./styles/controls.css";
import "./styles/plans.css";

render(<App />, document.body);
