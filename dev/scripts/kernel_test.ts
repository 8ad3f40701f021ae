import assert from "node:assert/strict";
import binaryen from "assemblyscript/binaryen";
import { KERNEL_BASE64 } from "../../schemes/group/ed25519_kernel_bytes.ts";
import { build, SHIPPED } from "./kernel.ts";

Deno.test("the shipped kernel is what its source builds", async () => {
  assert(await build() === Deno.readTextFileSync(SHIPPED), "run `make kernel`");
});

/** The shipped kernel, with a report of every condition and of every address that it reads or writes. */
function traced() {
  const module = binaryen.readBinary(Uint8Array.fromBase64(KERNEL_BASE64));
  module.setFeatures(binaryen.Features.All);
  // In the folded text, an operand is a bracketed expression: the condition comes last and an address first.
  const tokens = module.emitText().match(/"(?:[^"\\]|\\.)*"|[()]|[^\s()]+/g);
  let next = 0;
  function rewrite() {
    if (tokens[next++] !== "(") return tokens[next - 1];
    const parts = [];
    while (tokens[next] !== ")") parts.push(rewrite());
    next++;
    const operands = [...parts.keys()].filter((i) => /^\((?!result|then|else)/.test(parts[i]));
    const watched = /^(if|br_if|br_table|select)$/.test(parts[0])
      ? operands.slice(-1)
      : /\.(load|store)/.test(parts[0])
      ? operands.slice(0, 1)
      : /^memory\.(copy|fill)/.test(parts[0])
      ? operands
      : [];
    for (const i of watched) parts[i] = `(call $see ${parts[i]})`;
    if (parts[0] === "module") parts.splice(1, 0, '(import "trace" "see" (func $see (param i32) (result i32)))');
    return `(${parts.join(" ")})`;
  }
  const rewritten = binaryen.parseText(rewrite());
  let trace = [];
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(rewritten.emitBinary()), {
    trace: { see: (value) => (trace.push(value), value) },
  });
  return (operation, fill) => {
    const at = exports.BUFFER.value;
    new Uint8Array(exports.memory.buffer, at, 256).forEach((_, i, bytes) => {
      bytes[i] = fill(i) & (i % 32 === 31 ? 0x0f : 0xff);
    });
    trace = [];
    operation(exports, at);
    return trace.join();
  };
}

Deno.test("in the compiled kernel, no condition or address depends on a secret", () => {
  const trace = traced();
  const fills = [(i) => Number(i % 32 === 0), () => 0xff, () => 0x88, () => 0x77, (i) => i * i * 37 + 11];
  const traces = (operation) => {
    trace(operation, fills[0]); // Builds any table.
    return new Set(fills.map((fill) => trace(operation, fill))).size;
  };
  assert.equal(traces((kernel, at) => kernel.multiplyBase(at, 2)), 1);
  assert.equal(traces((kernel, at) => kernel.scalarMulAdd(at, at, at + 32, at + 64)), 1);
  assert.equal(traces((kernel, at) => kernel.scalarReduce(at, at)), 1);
  assert.equal(traces((kernel, at) => (kernel.hashStart(), kernel.hashFinish(at, at + 128, 120, 120))), 1);
  // The variable-time code shows that the trace can tell.
  assert.equal(traces((kernel, at) => (kernel.sumStart(), kernel.sumAddBase(at))), fills.length);
});
