// Keeps the state in the address, so that Back, Forward, reload and a shared link restore it.

import { byId } from "./dom.js";
import { linkOf, readLink } from "./link.js";
import { firstState } from "./state.js";

/** @import { State } from "./state.js" */

// Browsers refuse to change the address more than about ten times a second.
const writingPause = 200;

// In a frame, as in a notebook, the history is that of the page around it.
const ownsHistory = window.top === window;

export class Address {
  state = firstState;
  #show;
  #gesture = "";
  #timer = 0;

  /** @param {(state: State, afresh: boolean) => void} show - afresh, it drops what was typed and not applied */
  constructor(show) {
    this.#show = show;
    addEventListener("popstate", () => this.read());
    addEventListener("pointerdown", () => (this.#gesture = ""), true);
    for (const type of ["pointerup", "keyup"]) addEventListener(type, () => this.#catchUp(), true);
  }

  read() {
    const { state, faults } = readLink(location.hash.slice(1));
    clearTimeout(this.#timer);
    [this.state, this.#timer, this.#gesture] = [state, 0, ""];
    this.#warn(faults);
    this.#show(state, true);
  }

  /**
   * @param {State} state
   * @param {string} gesture - changes in a row with the same one make one step of the history
   */
  go(state, gesture = "") {
    if (linkOf(state) !== linkOf(this.state)) {
      const continues = gesture !== "" && gesture === this.#gesture;
      if (!continues) this.#catchUp();
      [this.state, this.#gesture] = [state, gesture];
      if (continues) this.#timer ||= setTimeout(() => this.#catchUp(), writingPause);
      else this.#write("pushState");
      this.#warn([]);
    }
    this.#show(this.state, false);
  }

  /**
   * Goes to a state, and drops what was typed and not applied.
   * @param {State} state
   */
  restart(state) {
    this.go(state);
    this.#show(this.state, true);
  }

  #catchUp() {
    if (this.#timer) this.#write("replaceState");
    clearTimeout(this.#timer);
    this.#timer = 0;
  }

  /** @param {"pushState" | "replaceState"} how */
  #write(how) {
    if (ownsHistory) history[how](null, "", Object.assign(new URL(location.href), { hash: linkOf(this.state) }));
  }

  /** @param {string[]} faults */
  #warn(faults) {
    Object.assign(byId("address-fault"), { hidden: faults.length === 0, textContent: `Part of the address was ignored: ${faults.join("; ")}.` });
  }
}
