// Asks for the daemon's token, and offers to forget it.

import { forgetToken, storeToken, storedToken } from "../data/client.js";
import { byId } from "../ui/dom.js";

export class TokenPrompt {
  #form = byId("token-form", HTMLFormElement);
  #field = byId("token", HTMLInputElement);
  #forget = byId("forget-token", HTMLElement);

  /** @param {() => void} onToken */
  constructor(onToken) {
    this.#forget.hidden = storedToken() === null;
    this.#forget.addEventListener("click", () => {
      forgetToken();
      location.reload();
    });
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      storeToken(this.#field.value.trim(), byId("keep-token", HTMLInputElement).checked);
      this.#field.value = "";
      this.#form.hidden = true;
      this.#forget.hidden = false;
      onToken();
    });
  }

  get asking() {
    return !this.#form.hidden;
  }

  ask() {
    if (this.asking) return;
    byId("token-refused", HTMLElement).hidden = storedToken() === null;
    forgetToken();
    this.#forget.hidden = true;
    this.#form.hidden = false;
    this.#field.focus();
  }
}
