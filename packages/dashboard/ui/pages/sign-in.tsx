import type { JSX } from "preact";
import { signIn, type ApiError } from "../api.js";
import { Brand } from "../parts/header.js";

export function SignInPage({ refusal, tried }: { refusal: ApiError; tried: boolean }): JSX.Element {
  if (refusal.code === "RUN_TOKEN_REQUIRED") {
    return (
      <main class="sign-in card">
        <Brand />
        <h1>Open the printed address</h1>
        <p>
          Each run of <code>spokewise dashboard</code> or <code>spokewise dev</code> prints an address with a token of
          its own. Open it once in this browser, and this page will load.
        </p>
      </main>
    );
  }
  return (
    <main class="sign-in card">
      <Brand />
      <h1>Sign in</h1>
      <p>You see and do only what your own rights on the hub allow. The token stays in this tab.</p>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          signIn((new FormData(event.currentTarget).get("token") as string).replace(/\s/g, ""));
        }}
      >
        <label>
          Kubernetes token
          <input name="token" type="password" autocomplete="off" required />
        </label>
        {tried && (
          <p class="error" role="alert">
            {refusal.message}
          </p>
        )}
        <button class="primary">Sign in</button>
      </form>
    </main>
  );
}
