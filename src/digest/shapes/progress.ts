import type { Shape } from "../shape";

export const progressShape: Shape = {
  name: "progress",
  roles: {
    failure: "An error. The lines indented under it are shown with it.",
    warning: "A warning. The lines indented under it are shown with it.",
    outcome: "A total or a final word, which is always shown.",
    change: "One thing installed, upgraded or removed. Lines are listed by the group `verb`, each as its group `item`.",
    list: "A heading over indented names, such as the packages to be installed.",
    routine: "A step that is only counted, by its group `verb` or else its first word.",
  },
  claim: () => undefined,
};
