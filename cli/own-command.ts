/** The command line that starts this program again. The self-extracting binary names itself in SIBAUTH_SELF. */
export function ownCommand(): string[] {
  if (Deno.build.standalone) return [Deno.execPath()];
  const self = Deno.env.get("SIBAUTH_SELF");
  if (self) return [self];
  const configuration = new URL("../deno.json", Deno.mainModule).pathname;
  return [Deno.execPath(), "run", "--quiet", "-A", "--config", decodeURIComponent(configuration), Deno.mainModule];
}
