/** Loads users' plugins, and holds them to the contract so that a fault names its file. */
import { pathToFileURL } from "node:url";
import * as v from "valibot";
import { SibauthError } from "../errors.ts";
import type { Receiver, Scheme } from "./contract.ts";
import { MAX_FIELDS } from "./issuing.ts";
import { library } from "./library.ts";
import type { SchemeRegistry } from "./registry.ts";
import { variantOf } from "./variant.ts";

const FIRST_USER_ID = 48, LAST_USER_ID = 62;

const bytes = v.instance(Uint8Array, "must be a Uint8Array");
const method = v.function("must be a function");
const flag = v.boolean("must be true or false");

function whole(min: number, max: number): v.GenericSchema<unknown, number> {
  const message = `must be a whole number from ${min} to ${max}`;
  return v.pipe(v.number(message), v.integer(message), v.minValue(min, message), v.maxValue(max, message));
}

const SCHEME = v.pipe(
  v.object({
    name: v.pipe(v.string(), v.regex(/^[a-z0-9-]{1,40}$/, "must be up to 40 lower-case letters, digits and hyphens")),
    id: whole(FIRST_USER_ID, LAST_USER_ID),
    summary: v.string("must be text"),
    facts: v.object({ securityBits: whole(0, 1024), postQuantum: flag, threshold: flag, failStop: flag }),
    levels: whole(1, 2),
    fields: v.pipe(v.record(v.string(), whole(1, 48)), v.maxEntries(MAX_FIELDS)),
    options: v.optional(v.record(v.string(), v.object({ description: v.string(), default: v.number() }))),
    keygen: v.object({ root: method, issue: method, check: v.optional(method) }),
    sign: method,
    verify: method,
    encode: method,
    decode: method,
    bodyBytes: method,
    threshold: v.optional(v.object({ commit: method, share: method, fields: v.optional(method) })),
    failStop: v.optional(v.object({ isFrom: method, forgeFrom: method })),
    companions: v.optional(method),
  }),
  v.check(
    ({ threshold, fields }) => !threshold || fields.slot >= 24,
    "has `threshold`, so it needs a 24-bit `slot` field",
  ),
);

const reason = v.object({
  verdict: v.picklist(["bad-signature", "stale", "future", "expired", "pending"]),
  reason: v.string(),
});
const valid = v.object({
  verdict: v.literal("valid"),
  path: v.array(v.object({ identity: v.object({}), publicValue: bytes })),
});
const DECISIONS = v.array(v.object({ claim: v.object({}), finding: v.variant("verdict", [valid, reason]) }));

/** Names the field at fault and never quotes it, since it may be a secret. */
function shapeFault(schema: v.GenericSchema, value: unknown, subject: string): string | undefined {
  const [issue] = v.safeParse(schema, value, { abortEarly: true, message: "is missing or wrong" }).issues ?? [];
  const field = issue && v.getDotPath(issue);
  return issue && `${field ? `\`${field}\` of ` : ""}${subject} ${issue.message}`;
}

function broken(file: string, cause: unknown): SibauthError {
  const text = cause instanceof Error ? cause.message.split("\n")[0] : String(cause);
  return new SibauthError(
    "plugin",
    `plugin ${file}: ${text}`,
    "`sibauth plugin check FILE` tests it against the contract",
  );
}

/** The scheme, with each exception and each result of the wrong shape turned into an error that names the file. */
function guarded(scheme: Scheme, file: string): Scheme {
  function guard<T extends object, K extends keyof T & string>(owner: T, name: K, result: v.GenericSchema): T[K] {
    const fail = (error: unknown): never => {
      // Such an error came from sibauth's side, through a callback.
      if (error instanceof SibauthError && error.code !== "plugin") throw error;
      throw broken(file, `${name} failed: ${error instanceof Error ? error.message : error}`);
    };
    const check = (value: unknown) => {
      const fault = shapeFault(result, value, `the result of ${name}`);
      if (fault) throw broken(file, fault);
      return value;
    };
    return owner[name] && ((...args: unknown[]) => {
      let value;
      try {
        value = (owner[name] as (...args: unknown[]) => unknown)(...args);
      } catch (error) {
        fail(error);
      }
      return value instanceof Promise ? value.then(check, fail) : check(value);
    }) as T[K];
  }

  const { keygen, threshold, failStop } = scheme;
  const start = guard(scheme, "verify", v.object({ receive: method, finish: method }));
  return variantOf(scheme, {
    keygen: variantOf(keygen, {
      root: guard(keygen, "root", v.object({ publicKey: bytes, secret: bytes })),
      issue: guard(keygen, "issue", v.object({ publicValue: bytes, credential: bytes, secrets: v.array(bytes) })),
      check: guard(keygen, "check", flag),
    }),
    sign: guard(scheme, "sign", v.object({ fields: v.record(v.string(), v.number()), signature: v.unknown() })),
    encode: guard(scheme, "encode", v.record(v.string(), bytes)),
    decode: guard(scheme, "decode", v.nonOptional(v.unknown())),
    bodyBytes: guard(scheme, "bodyBytes", whole(0, 1 << 20)),
    companions: guard(scheme, "companions", v.array(v.number())),
    threshold: threshold && {
      commit: guard(threshold, "commit", v.array(v.object({ nonces: bytes, commitment: bytes }))),
      share: guard(threshold, "share", bytes),
      fields: guard(threshold, "fields", v.record(v.string(), v.number())),
    },
    failStop: failStop && {
      isFrom: guard(failStop, "isFrom", flag),
      forgeFrom: guard(failStop, "forgeFrom", v.nonOptional(v.unknown())),
    },
    verify(anchor): Receiver<unknown> {
      const receiver = start(anchor);
      return { receive: guard(receiver, "receive", DECISIONS), finish: guard(receiver, "finish", DECISIONS) };
    },
  });
}

/** Runs the file, with all of this process's permissions, and returns its scheme. */
export async function loadPlugin(file: string): Promise<Scheme> {
  let scheme;
  try {
    // The runtime would read a device or a pipe to its end.
    if (!Deno.statSync(file).isFile) throw new Error("it is not a plain file");
    const { default: exported } = await import(pathToFileURL(Deno.realPathSync(file)).href);
    scheme = typeof exported === "function" ? await exported(library) : exported;
  } catch (error) {
    throw broken(file, error instanceof Deno.errors.NotFound ? "no such file" : error);
  }
  const fault = shapeFault(SCHEME, scheme, "its default export");
  if (fault) throw broken(file, fault);
  return guarded(scheme, file);
}

export async function addPlugins(schemes: SchemeRegistry, files: readonly string[]): Promise<void> {
  for (const file of new Set(files)) {
    const scheme = await loadPlugin(file);
    try {
      schemes.add(scheme);
    } catch (error) {
      throw broken(file, error);
    }
  }
}
