export { commit, preview } from "./commit";
export { identityOf } from "./prepare";
export { recover } from "./recover";
export { inTurn, Overtaken } from "./turns";
export { undo } from "./undo";
