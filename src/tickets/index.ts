export { storyOf } from "./story.ts";
export { tellTickets } from "./tell.ts";
