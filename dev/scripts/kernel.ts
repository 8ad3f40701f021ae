/** Compiles the kernel. As a program, it writes the shipped module. */
import { resolve } from "node:path";
import asc from "assemblyscript/asc";

const SOURCE = resolve(import.meta.dirname!, "../../schemes/group/kernel");
export const SHIPPED: URL = new URL("../../schemes/group/ed25519_kernel_bytes.ts", import.meta.url);

/** The text of the module to ship. */
export async function build(): Promise<string> {
  const files = new Map<string, Uint8Array | string>();
  const options = "-O3 --runtime stub --enable simd --noAssert --use abort= --outFile wasm";
  const { error, stderr } = await asc.main(["main.ts", "--baseDir", SOURCE, ...options.split(" ")], {
    // The compiler adds ".ts" to each import, which here has it already.
    readFile: (name, directory) =>
      Deno.readTextFile(resolve(directory, name)).then((source) => source.replaceAll('.ts";', '";'), () => null),
    writeFile: (name, contents) => void files.set(name, contents),
  });
  if (error) throw new Error(`the kernel does not compile:\n${stderr}`, { cause: error });
  const lines = (files.get("wasm") as Uint8Array).toBase64().match(/.{1,120}/g)!;
  const header = "// Written by `make kernel` from schemes/group/kernel/. Do not edit.";
  return `${header}\nexport const KERNEL_BASE64: string = \`\n${lines.join("\n")}\n\`;\n`;
}

if (import.meta.main) Deno.writeTextFileSync(SHIPPED, await build());
