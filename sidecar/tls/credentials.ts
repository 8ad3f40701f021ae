import { join } from "node:path";
import { type ContextOptions, PKI_FILES, TlsContext } from "./context.ts";

/** The current certificates. New connections get those that were last loaded whole; old ones keep theirs. */
export class Credentials {
  #context: TlsContext;
  #stamp: string;

  constructor(private readonly options: ContextOptions) {
    this.#stamp = this.#stampOfFiles();
    this.#context = new TlsContext(options);
  }

  get context(): TlsContext {
    return this.#context;
  }

  /** True if the files had changed. Throws, and keeps the old ones, if they do not load. */
  reload(force = false): boolean {
    const stamp = this.#stampOfFiles();
    if (stamp === this.#stamp && !force) return false;
    // A forced reload that fails is tried again, as the cause may pass.
    this.#stamp = "";
    const fresh = new TlsContext(this.options);
    this.#context.close();
    this.#context = fresh;
    this.#stamp = stamp;
    return true;
  }

  close(): void {
    this.#context.close();
  }

  #stampOfFiles(): string {
    return Object.values(PKI_FILES).map((name) => {
      try {
        const { ino, size, mtime } = Deno.statSync(join(this.options.pki, name));
        return [ino, size, mtime?.getTime()];
      } catch {
        return "missing";
      }
    }).join();
  }
}
